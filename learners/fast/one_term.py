"""One term's curve from its counts, for another compiled loop to call."""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import overload

from huechain.learners.arrays import Counts, Floats, Ints
from huechain.learners.base import Learner
from huechain.learners.fast.arc_sums import ArcSums, fill_arc_curve, scratch_for
from huechain.learners.fast.arc_tables import ArcTables
from huechain.learners.fast.compiled import lean_kernel
from huechain.learners.fast.lanes import LANES, exp, highest, larger, load, load_one, repeat, store
from huechain.learners.fast.log_sums import LogSums
from huechain.learners.fast.sum_plan import AT_ONCE, SumPlan
from huechain.learners.fast.twins import BAYES, has_no_extension


class ArcWork(NamedTuple):
    """The tables of `ArcSums`, with room to work in. So two threads must not share one."""

    tables: ArcTables
    marks: Ints
    sums: Floats


class SetWork(NamedTuple):
    """The same for `LogSums`. The logs are padded to whole lanes, with sets of no mass."""

    plan: SumPlan
    log_prior: Floats
    log_ratio: Floats
    sums: Floats


CurveTables = ArcWork | SetWork


def curve_tables(learner: Learner, most_examples: int) -> CurveTables | None:
    """What `fill_curve` needs to stand in for this learner and the others of its blueprint.

    It is `None` unless a term's curve follows from its counts alone, by a compiled path.
    """
    twin, settings = learner._twin(), learner.settings
    if not (twin and type(learner) in BAYES and learner.space.counts_repeats):
        return None
    if not has_no_extension(learner.blueprint) or settings.reliability == "infer":
        return None
    path = twin.path(0, learner.blueprint)
    if isinstance(path, ArcSums):
        return ArcWork(path.tables(most_examples), *scratch_for(learner.space.size))
    if not isinstance(path, LogSums) or settings.reliability == 1:
        return None
    padding = (0, -len(path.log_prior) % LANES)
    log_prior = np.pad(settings.exponent * path.log_prior, padding, constant_values=-np.inf)
    log_ratio = np.pad(settings.exponent * path.log_ratio, padding)
    return SetWork(path.plan, log_prior, log_ratio, np.zeros(len(path.plan.bounds) + LANES))


def fill_curve(tables: CurveTables, counts: Counts, curve: Floats) -> bool:
    """Fill `curve` from one term's counts by colour, as `lexicon()` would. Kernels may call it.

    It gives false, and `curve` means nothing, if the term has more examples than the tables take.
    """
    if isinstance(tables, ArcWork):
        return _fill_arc_curve(tables, counts, curve)
    return _fill_set_curve(tables, counts, curve)


@lean_kernel
def _fill_arc_curve(work: ArcWork, counts: Counts, curve: Floats) -> bool:
    return fill_arc_curve(work.tables, work.marks, work.sums, counts, curve) > 0


@lean_kernel
def _fill_set_curve(work: SetWork, counts: Counts, curve: Floats) -> bool:
    """`set_totals`, the masses and `average`, with one term in place of eight."""
    plan, sums, n_sets = work.plan, work.sums, len(work.plan.slots)
    sources, bounds = plan.sources, plan.bounds
    for slot in range(len(work.log_prior) + 1):
        sums[slot] = 0
    for colour in range(len(counts)):
        if counts[colour]:
            for entry in range(plan.offsets[colour], plan.offsets[colour + 1]):
                sums[load_one(plan.adders, entry)] += counts[colour]
    for slot in range(n_sets - 1, -1, -1):
        sums[np.uint64(slot)] += sums[load_one(plan.parents, slot)]

    tops = repeat(-math.inf)
    for at in range(0, n_sets, LANES):
        store(sums, at, load(sums, at) * load(work.log_ratio, at) + load(work.log_prior, at))
        tops = larger(load(sums, at), tops)
    top = highest(tops)
    for at in range(0, n_sets, LANES):
        store(sums, at, exp(load(sums, at) - top))

    for slot in range(n_sets):
        mass = sums[slot]
        for entry in range(load_one(bounds, slot), load_one(bounds, slot + 1)):
            mass += sums[load_one(sources, entry)]
        sums[slot] = mass
    for slot in range(n_sets, len(bounds) - 1):
        mass = 0.0
        for entry in range(load_one(bounds, slot), load_one(bounds, slot + 1), AT_ONCE):
            a, b = sums[load_one(sources, entry)], sums[load_one(sources, entry + 1)]
            c, d = sums[load_one(sources, entry + 2)], sums[load_one(sources, entry + 3)]
            mass += (a + b) + (c + d)
        sums[slot] = mass
    for colour in range(len(curve)):
        share = sums[plan.colour_slots[colour]] / sums[len(bounds) - 2]
        curve[colour] = share if share < 1 else 1.0
    return True


def _in_kernels(tables, counts, curve):  # type: ignore[no-untyped-def]
    """Choose by the type of the tables, so that only the kernel that is needed is compiled.

    Numba wants its signature to equal the lambdas', so it cannot have annotations.
    """
    if tables.instance_class is ArcWork:
        return lambda tables, counts, curve: _fill_arc_curve(tables, counts, curve)
    return lambda tables, counts, curve: _fill_set_curve(tables, counts, curve)


overload(fill_curve)(_in_kernels)
