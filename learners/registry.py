"""The built-in values of `learner.kind`. A new learner is one class, and one line here."""

from pkgutil import resolve_name

from huechain.learners.base import Learner

BUILT_IN = {
    "bayes": "bayes.learner:Bayes",
    "continuous": "continuous.learner:Continuous",
    "weak_bayes": "bayes.learner:WeakBayes",
    "map": "bayes.learner:MapBayes",
    "average_similarity": "rivals.word_learning:AverageSimilarity",
    "max_similarity": "rivals.word_learning:MaxSimilarity",
    "hebb": "rivals.word_learning:Hebb",
    "subset": "rivals.word_learning:Subset",
    "exemplar": "rivals.exemplar:Exemplar",
    "prototype": "rivals.colour_naming:Prototype",
    "moving_prototype": "rivals.moving_prototype:MovingPrototype",
    "som": "rivals.colour_naming:SelfOrganisingMap",
    "opponent": "rivals.colour_naming:Opponent",
    "neural": "neural.learner:Neural",
}


def built_in(kind: str) -> type[Learner]:
    learner: type[Learner] = resolve_name(f"huechain.learners.{BUILT_IN[kind]}")
    return learner
