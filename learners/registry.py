"""The built-in values of `learner.kind`. A new learner is one file, and one line here."""

from pkgutil import resolve_name

from huechain.learners.learner import Learner

BUILT_IN = {
    "bayes": "bayes:Bayes",
    "continuous": "continuous:Continuous",
    "weak_bayes": "bayes:WeakBayes",
    "map": "bayes:MapBayes",
    "average_similarity": "similarity:AverageSimilarity",
    "max_similarity": "similarity:MaxSimilarity",
    "hebb": "hebb:Hebb",
    "subset": "subset:Subset",
    "prototype": "prototype:Prototype",
    "som": "som:SelfOrganisingMap",
    "opponent": "opponent:Opponent",
}


def built_in(kind: str) -> type[Learner]:
    learner: type[Learner] = resolve_name(f"huechain.learners.{BUILT_IN[kind]}")
    return learner
