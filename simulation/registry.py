"""The built-in schemes, production rules and games. A new one is one file, and one line here."""

SCHEMES = {
    "generations": "huechain.simulation.schemes:Generations",
    "replacement": "huechain.simulation.schemes:Replacement",
    "overlapping": "huechain.simulation.schemes:Overlapping",
    "closed": "huechain.simulation.schemes:Closed",
    "laboratory": "huechain.simulation.laboratory:Laboratory",
}
PRODUCTION_RULES = {
    "best": "huechain.simulation.production:Best",
    "match": "huechain.simulation.production:Match",
    "hypothesis": "huechain.simulation.production:WordFirst",
}
GAMES = {
    "guess": "huechain.simulation.games:Guess",
    "discriminate": "huechain.simulation.games:Discriminate",
}
