"""One term's curve from its counts, for another compiled loop to call."""

from typing import NamedTuple

from numba.extending import overload

from huechain.learners.arrays import Counts, Floats, Ints
from huechain.learners.base import Learner
from huechain.learners.bayes.arc_sums import ArcSums, fill_arc_curve, scratch_for
from huechain.learners.bayes.arc_tables import ArcTables
from huechain.learners.bayes.learner import Bayes
from huechain.learners.bayes.set_sums import SetSums, SetTables, fill_set_curve
from huechain.learners.fast.compiled import kernel
from huechain.learners.lexicons import is_as_built


class ArcWork(NamedTuple):
    """The tables of arcs, with room to work in. So two threads must not share one."""

    tables: ArcTables
    marks: Ints
    sums: Floats


CurveTables = ArcWork | SetTables


def curve_tables(learner: Learner, most_examples: int) -> CurveTables | None:
    """What `fill_curve` needs to stand in for this learner and the others of its blueprint.

    It is `None` unless a term's curve follows from its counts alone, by a compiled path.
    """
    cls = type(learner)
    if not (issubclass(cls, Bayes) and is_as_built(cls) and learner.space.counts_repeats):
        return None
    if any(getattr(cls, name) is not getattr(Bayes, name) for name in ("hear", "learn")):
        return None
    path = learner.shared.paths.first
    if isinstance(path, ArcSums):
        return ArcWork(path.tables(most_examples), *scratch_for.py_func(learner.space.size))  # type: ignore[attr-defined]
    return path.tables if isinstance(path, SetSums) else None


def keeps_order_heard(learner: Learner) -> bool:
    """Whether its `tie_order` is the order in which it first heard its terms, or else their age."""
    return isinstance(learner, Bayes) and learner._keeps_order_heard()


def fill_curve(tables: CurveTables, counts: Counts, curve: Floats) -> bool:
    """Fill `curve` from one term's counts by colour, to the last digit as `lexicon()` would.

    It gives false, and `curve` means nothing, if the term has more examples than the tables can
    take. Kernels may call it too.
    """
    if isinstance(tables, ArcWork):
        return _fill_arc_curve(tables, counts, curve)
    return fill_set_curve(tables, counts, curve)


@kernel
def _fill_arc_curve(work: ArcWork, counts: Counts, curve: Floats) -> bool:
    return fill_arc_curve(work.tables, work.marks, work.sums, counts, curve) > 0


def _in_kernels(tables, counts, curve):  # type: ignore[no-untyped-def]
    """Choose by the type of the tables, so that only the kernel that is needed is compiled.

    Numba wants its signature to equal the lambdas', so it cannot have annotations.
    """
    if tables.instance_class is ArcWork:
        return lambda tables, counts, curve: _fill_arc_curve(tables, counts, curve)
    return lambda tables, counts, curve: fill_set_curve(tables, counts, curve)


overload(fill_curve)(_in_kernels)
