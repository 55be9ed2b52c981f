"""A short list of additions that takes the mass of each set to the mass over each colour.

Every set hands its mass to its parent and to the colours that it adds. Many sets add the same pair
of colours, so such a pair becomes a group that collects their mass once, and pairs of groups do the
same. On the survey's chips that halves the additions. All are of positive numbers.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from huechain.learners.arrays import Floats, Indices, Ints
from huechain.learners.fast.compiled import inlined
from huechain.learners.lanes import LANES, aligned, load, repeat, store
from huechain.learners.spaces.hypotheses import Hypotheses

_ROUNDS_OF_PAIRING = 8
_LEAST_SETS_FOR_A_PAIR = 4
_AT_ONCE = 4


class SumPlan(NamedTuple):
    """Slots, each the sum of some earlier ones: the sets, a zero, groups, colours and the total."""

    order: Indices
    """The hypothesis in each of the sets' slots. Its own mass is added to that slot."""
    sources: Indices
    """Slot i is the sum of the slots `sources[bounds[i] : bounds[i + 1]]`."""
    bounds: Indices
    colour_slots: Indices
    targets: Indices
    """The other way round: slot i is added to `targets[reach[i] : reach[i + 1]]`."""
    reach: Indices

    def lane_slots(self) -> Floats:
        """Room for every slot, in lanes."""
        return aligned(len(self.bounds) * LANES)


def sum_plan(sets: Hypotheses) -> SumPlan:
    """The plan for some hypotheses, whatever their prior. The last few plans are kept."""
    return _plan(sets.parent.tobytes(), sets.adders.tobytes(), sets.offsets.tobytes())


@lru_cache(maxsize=4)
def _plan(*arrays: bytes) -> SumPlan:
    from scipy import sparse

    parent, adders, offsets = (np.frombuffer(each, np.uint32).astype(np.int64) for each in arrays)
    n_sets, n_colours = len(parent), len(offsets) - 1
    adds = sparse.csc_array((np.ones(len(adders), np.int32), adders, offsets), (n_sets, n_colours))
    adds, pairs, rounds = _paired(adds)
    adds = adds.tocoo()

    # Number the sets, then the zero, the colours, the groups and the total. List who feeds whom.
    zero, symbols = n_sets, n_sets + 1 + np.arange(adds.shape[1])
    total = symbols[-1] + 1
    feeder = np.concatenate([np.arange(n_sets), adds.row, symbols[n_colours:].repeat(2)])
    fed = np.concatenate(
        [np.where(parent == n_sets, total, parent), symbols[adds.col], symbols[pairs.ravel()]]
    )
    feeders = np.bincount(fed, minlength=total + 1)
    padding = np.where(np.arange(total + 1) > zero, -feeders % _AT_ONCE, 0)
    feeder = np.concatenate([feeder, np.full(padding.sum(), zero)])
    fed = np.concatenate([fed, np.arange(total + 1).repeat(padding)])
    feeders += padding

    # Within a stage, slots with equally many sources go together, so that branches are foreseen.
    last = n_sets + _ROUNDS_OF_PAIRING + 2
    stage = np.concatenate([_heights(parent), [n_sets], last - 1 - rounds, [last]])
    order = np.lexsort((np.bincount(feeder, minlength=total + 1), feeders, stage))
    slot = order.argsort()
    sources = slot[feeder][np.lexsort((slot[feeder], slot[fed]))]
    bounds = np.concatenate([[0], feeders[order].cumsum()])
    real = sources != slot[zero]
    targets = np.sort(slot[fed])[real][sources[real].argsort(kind="stable")]
    reach = np.concatenate([[0], np.bincount(sources[real], minlength=total + 1).cumsum()])
    parts = (order[:n_sets], sources, bounds, slot[symbols[:n_colours]], targets, reach)
    return SumPlan(*(part.astype(np.uint32) for part in parts))


def _paired(adds: Any) -> tuple[Any, Ints, Ints]:
    """Give common pairs of columns a column of their own. List the pairs and their rounds."""
    from scipy import sparse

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


@inlined
def store_set(plan: SumPlan, slots: Floats, slot: int, mass: Any) -> None:
    """Fill a set's slot, in lanes, from its own mass and from the sets that contain it."""
    for entry in range(plan.bounds[slot], plan.bounds[slot + 1]):
        mass += load(slots, plan.sources[entry] * LANES)
    store(slots, slot * LANES, mass)


@inlined
def sum_groups(plan: SumPlan, slots: Floats) -> None:
    """Fill every slot after the sets', in lanes."""
    sources = plan.sources
    for slot in range(len(plan.order), len(plan.bounds) - 1):
        mass = repeat(0.0)
        for entry in range(plan.bounds[slot], plan.bounds[slot + 1], _AT_ONCE):
            i = np.uint32(entry)
            mass += (
                load(slots, sources[i] * LANES) + load(slots, sources[i + np.uint32(1)] * LANES)
            ) + (
                load(slots, sources[i + np.uint32(2)] * LANES)
                + load(slots, sources[i + np.uint32(3)] * LANES)
            )
        store(slots, slot * LANES, mass)


@inlined
def start_totals(plan: SumPlan, values: Floats, slots: Floats) -> None:
    """Begin the sum the other way, from up to eight rows of values by colour to sets' totals."""
    for slot in range(len(plan.order), len(plan.bounds) - 1):
        store(slots, slot * LANES, repeat(0.0))
    for lane in range(len(values)):
        for colour in range(values.shape[1]):
            slots[np.uint64(plan.colour_slots[colour] * LANES + lane)] = values[lane, colour]
    for slot in range(len(plan.bounds) - 2, len(plan.order), -1):
        if plan.reach[slot + 1] > plan.reach[slot]:
            set_total(plan, slots, slot)


@inlined
def set_total(plan: SumPlan, slots: Floats, slot: int) -> Any:
    """The total of the values over one set's colours. Ask for each set, from the last down."""
    here = np.uint64(slot)
    low, high = plan.reach[here], plan.reach[here + np.uint64(1)]
    total = load(slots, plan.targets[low] * LANES)
    for entry in range(low + np.uint64(1), np.uint64(high)):
        total += load(slots, plan.targets[entry] * LANES)
    store(slots, slot * LANES, total)
    return total


@inlined
def read_lane(plan: SumPlan, slots: Floats, lanes: int, lane: int, curve: Floats) -> float:
    """Fill `curve` with each colour's part of one lane's total, and give that total."""
    total = slots[(len(plan.bounds) - 2) * lanes + lane]
    for colour in range(len(curve)):
        share = slots[np.uint64(plan.colour_slots[colour] * lanes + lane)] / total
        curve[colour] = share if share < 1 else 1.0
    return float(total)


@inlined
def sum_one(plan: SumPlan, slots: Floats) -> None:
    """Do for one term, whose masses are in the sets' slots, what lanes do for eight."""
    sources = plan.sources
    for slot in range(len(plan.order)):
        mass = slots[slot]
        for entry in range(plan.bounds[slot], plan.bounds[slot + 1]):
            mass += slots[sources[entry]]
        slots[slot] = mass
    for slot in range(len(plan.order), len(plan.bounds) - 1):
        mass = 0.0
        for entry in range(plan.bounds[slot], plan.bounds[slot + 1], _AT_ONCE):
            i = np.uint32(entry)
            mass += (slots[sources[i]] + slots[sources[i + np.uint32(1)]]) + (
                slots[sources[i + np.uint32(2)]] + slots[sources[i + np.uint32(3)]]
            )
        slots[slot] = mass
