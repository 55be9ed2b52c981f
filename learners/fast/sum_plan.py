"""Sums over any sets of colours, for eight terms at once: the twins of `totals` and `average`.

Each set is taken as a smaller set, its parent, and the colours that it adds. So a set's total is
its parent's and a few more values. The other way round, every set hands its mass to its parent and
to the colours that it adds. Many sets add the same pair of colours, so such a pair becomes a group
that collects their mass once, and pairs of groups do the same. On the survey's chips that saves
a third of the additions. All are of positive numbers.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from huechain.learners.arrays import Bools, Floats, Indices, Ints
from huechain.learners.fast.compiled import lean_kernel
from huechain.learners.fast.lanes import aligned, load, load_one, repeat, store
from huechain.learners.spaces.hypotheses import Arcs, Hypotheses, ListedSets

_ROUNDS_OF_PAIRING = 3
"""More take longer to plan, and save little."""
_LEAST_SETS_FOR_A_PAIR = 4
AT_ONCE = 4
"""A slot after the sets' has a multiple of this many sources."""


class SumPlan(NamedTuple):
    """Slots, each the sum of some earlier ones: the sets, a zero, groups, colours and the total.

    A table of slots has a row for each, and a lane for each term.
    """

    slots: Indices
    """The slot of each hypothesis. Its own mass is added there."""
    sources: Indices
    """Slot i is the sum of the slots `sources[bounds[i] : bounds[i + 1]]`."""
    bounds: Indices
    colour_slots: Indices
    parents: Indices
    """For each set's slot, that of its parent, or else of the zero."""
    adders: Indices
    """The sets that add colour c have the slots `adders[offsets[c] : offsets[c + 1]]`."""
    offsets: Indices

    def table(self) -> Floats:
        """An empty table of slots."""
        return aligned(len(self.bounds) - 1)

    def by_slot(self, values: Floats) -> Floats:
        """A value for each hypothesis, in the order of their slots."""
        ordered = np.empty(len(values))
        ordered[self.slots] = values
        return ordered


def sum_plan(hypotheses: Hypotheses) -> SumPlan:
    """The plan for some hypotheses, whatever their prior. It is kept with them."""
    if "plan" not in hypotheses.kept:
        parents, adds, first = [], [], 0
        for part in hypotheses.parts:
            parent, added = _nested(part)
            parents.append(np.where(parent < 0, len(hypotheses), parent + first))
            adds.append(added)
            first += part.n_sets
        hypotheses.kept["plan"] = _plan(np.concatenate(parents), sparse.vstack(adds, format="csc"))
    plan: SumPlan = hypotheses.kept["plan"]
    return plan


def _nested(sets: Arcs | ListedSets) -> tuple[Ints, Any]:
    """Each set's parent, or a negative number, and a sparse matrix of the colours that it adds."""
    if isinstance(sets, Arcs):
        arcs = np.arange(sets.n_sets)
        entries = (np.ones(len(arcs), np.int32), (arcs, sets.last_hue.ravel()))
        return arcs - sets.n_colours, sparse.csc_array(entries)
    holds, parent = sets.holds, np.full(sets.n_sets, -1)
    words = np.packbits(np.pad(holds, ((0, 0), (0, -sets.n_colours % 64))), axis=1)
    _find_parents(np.ascontiguousarray(words).view(np.uint64), parent)
    added = holds & ~(holds[parent] & (parent >= 0)[:, None])
    return parent, sparse.csc_array(added, dtype=np.int32)


@lean_kernel
def _find_parents(bits: NDArray[np.uint64], parent: Ints) -> None:
    """For sets as rows of bits, smallest first, note the last earlier row that each holds."""
    for child in range(len(bits)):
        for other in range(child - 1, -1, -1):
            for word in range(bits.shape[1]):
                if bits[other, word] & ~bits[child, word]:
                    break
            else:
                parent[child] = other
                break


def _plan(parent: Ints, added: Any) -> SumPlan:
    """A set with no parent points one past the last set."""
    n_sets, n_colours = added.shape
    adds, pairs, rounds = _paired(added)
    adds = adds.tocoo()

    # Number the sets, then the zero, the colours, the groups and the total. List who feeds whom.
    zero, symbols = n_sets, n_sets + 1 + np.arange(adds.shape[1])
    last_slot = symbols[-1] + 1
    feeder = np.concatenate([np.arange(n_sets), adds.row, symbols[n_colours:].repeat(2)])
    fed = np.concatenate(
        [np.where(parent == n_sets, last_slot, parent), symbols[adds.col], symbols[pairs.ravel()]]
    )
    feeders = np.bincount(fed, minlength=last_slot + 1)
    padding = np.where(np.arange(last_slot + 1) > zero, -feeders % AT_ONCE, 0)
    feeder = np.concatenate([feeder, np.full(padding.sum(), zero)])
    fed = np.concatenate([fed, np.arange(last_slot + 1).repeat(padding)])
    feeders += padding

    # Within a stage, slots with equally many sources go together, so that branches are foreseen.
    last = n_sets + _ROUNDS_OF_PAIRING + 2
    stage = np.concatenate([_heights(parent), [n_sets], last - 1 - rounds, [last]])
    order = np.lexsort((np.bincount(feeder, minlength=last_slot + 1), feeders, stage))
    slot = order.argsort()
    sources = slot[feeder][np.lexsort((slot[feeder], slot[fed]))]
    bounds = np.concatenate([[0], feeders[order].cumsum()])
    parents = slot[parent[order[:n_sets]]]
    colour_slots, adders = slot[symbols[:n_colours]], slot[added.indices]
    parts = (slot[:n_sets], sources, bounds, colour_slots, parents, adders, added.indptr)
    return SumPlan(*(part.astype(np.uint32) for part in parts))


def _paired(adds: Any) -> tuple[Any, Ints, Ints]:
    """Give common pairs of columns a column of their own. List the pairs and their rounds."""
    pairs: list[tuple[int, int]] = []
    rounds = [0] * adds.shape[1]
    for round_number in range(1, _ROUNDS_OF_PAIRING + 1):
        together = sparse.triu(adds.T @ adds, 1).tocoo()
        enough = max(_LEAST_SETS_FOR_A_PAIR, together.data.max(initial=0) // 4)
        common = np.flatnonzero(together.data >= enough)
        left, right = together.row[common], together.col[common]
        best = np.lexsort((right, left, -together.data[common]))
        chosen: list[tuple[int, int]] = []
        taken: set[int] = set()
        for pair in zip(left[best].tolist(), right[best].tolist(), strict=True):
            if taken.isdisjoint(pair):
                taken.update(pair)
                chosen.append(pair)
        if not chosen:
            break
        columns = np.array(chosen)
        both = adds[:, columns[:, 0]].multiply(adds[:, columns[:, 1]])
        halves = sparse.csr_array(
            (np.ones(columns.size, np.int32), columns.ravel(), np.arange(0, columns.size + 1, 2)),
            (len(chosen), adds.shape[1]),
        )
        adds = sparse.hstack([adds - both @ halves, both]).tocsc()
        adds.eliminate_zeros()
        pairs += chosen
        rounds += [round_number] * len(chosen)
    return adds, np.array(pairs, dtype=np.int64), np.array(rounds)


def _heights(parent: Ints) -> Ints:
    """For each set, the length of its longest line of descendants."""
    heights = [0] * (len(parent) + 1)
    for child, above in reversed(list(enumerate(parent.tolist()))):
        heights[above] = max(heights[above], heights[child] + 1)
    return np.array(heights[:-1])


@lean_kernel
def set_totals(plan: SumPlan, values: Floats, rows: Ints, totals: Floats) -> None:
    """For up to eight `rows` of `values`, put each set's sum over its colours in `totals`."""
    n_sets = len(plan.slots)
    for slot in range(n_sets + 2):
        store(totals, slot, repeat(0.0))
    spare = n_sets + 1
    for colour in range(values.shape[1]):
        any_value = False
        for lane in range(len(rows)):
            totals[spare, lane] = value = values[rows[lane], colour]
            any_value |= value != 0
        if any_value:
            in_lanes = load(totals, spare)
            for entry in range(plan.offsets[colour], plan.offsets[colour + 1]):
                slot = load_one(plan.adders, entry)
                store(totals, slot, load(totals, slot) + in_lanes)
    for slot in range(n_sets - 1, -1, -1):
        store(totals, slot, load(totals, slot) + load(totals, load_one(plan.parents, slot)))


@lean_kernel
def average(plan: SumPlan, mass: Floats, rows: Ints, wanted: Bools, curves: Floats) -> None:
    """Fill `rows` of `curves` with each colour's part of the sets' `mass`, which is used up.

    A row without any mass stays wanted.
    """
    sources, bounds = plan.sources, plan.bounds
    for slot in range(len(plan.slots)):
        summed = load(mass, slot)
        for entry in range(load_one(bounds, slot), load_one(bounds, slot + 1)):
            summed += load(mass, load_one(sources, entry))
        store(mass, slot, summed)
    for slot in range(len(plan.slots), len(mass)):
        summed = repeat(0.0)
        for entry in range(load_one(bounds, slot), load_one(bounds, slot + 1), AT_ONCE):
            a, b = load(mass, load_one(sources, entry)), load(mass, load_one(sources, entry + 1))
            c, d = (
                load(mass, load_one(sources, entry + 2)),
                load(mass, load_one(sources, entry + 3)),
            )
            summed += (a + b) + (c + d)
        store(mass, slot, summed)
    for lane in range(len(rows)):
        whole, curve = mass[len(mass) - 1, lane], curves[rows[lane]]
        wanted[rows[lane]] = not whole > 0
        for colour in range(len(curve)):
            share = load_one(mass, (plan.colour_slots[colour], lane)) / whole
            curve[colour] = share if share < 1 else 1.0
