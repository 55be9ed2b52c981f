"""The fast paths for `reliability = "infer"`, on any sets. They end as `LogSums` does.

One pass over the sets gives a term's total mass under each p, and so the learner's belief in p. A
second mixes each set's masses by that belief.

An example inside a set multiplies its mass by 1 + gain × odds, where odds = p/(1 − p), and one of a
rival term by ((1 − p)/(1 + p))^exclusivity. All else is the same for every p, or for every set.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from huechain.learners.arrays import Bools, Floats, Indices, Ints
from huechain.learners.base import Blueprint
from huechain.learners.bayes.likelihood import RELIABILITY_GRID
from huechain.learners.fast.batch import Batch, gains
from huechain.learners.fast.compiled import lean_inlined, lean_kernel
from huechain.learners.fast.lanes import (
    LANES,
    aligned,
    exp,
    highest,
    larger,
    load,
    load_one,
    load_triple,
    log,
    repeat,
    store,
    total,
)
from huechain.learners.fast.log_sums import LARGEST_LOG, LogSums, Work, to_masses, weigh_contrast
from huechain.learners.fast.sum_plan import set_totals

_P = np.resize(RELIABILITY_GRID, 3 * LANES)
"""The grid, and spare lanes after it."""
_ODDS = _P / (1 - _P)
_FACTORS_IN_RANGE = 32
"""A product of so many near misses' factors cannot overflow."""
_LEAST = -1e300
"""A log below any that matters. Unlike minus infinity, it can be subtracted."""
_CHUNK = 512
"""The sets that eight terms take in turn, so that their numbers stay in the cache."""


class _Factors(NamedTuple):
    """What depends on p, for a block of up to eight terms."""

    slots: Indices
    """The sets, smallest first, so that a run of them has the same gain."""
    odds: Floats
    log_rival_ratio: Floats
    rival_powers: Floats
    """A row for each number of rivals' examples. Without exclusivity it has none."""
    gains: Floats
    """One row, with a column for each of `slots`. With near misses, a row for each colour."""
    examples: Ints
    """With near misses, each term's colours. Without them it has no rows."""
    heard: Ints
    in_logs: Bools
    """Whether a term's factors might overflow, and so are added as logarithms."""
    inside: Floats
    """A table of the term's own examples in each set, unless there are near misses."""
    rivals: Floats
    """The same for its rivals' examples."""
    powers: Floats
    """For each term, room for the powers of the last factor that was met, or for its log."""
    last_gains: Floats
    """For each term, the gain of that factor."""


class InferredSums(LogSums):
    """For every extension and any number of examples, with the values of p in lanes."""

    most_multiplied = -1

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self._log_rival_ratio = self.settings.exclusivity * np.log((1 - _P) / (1 + _P))
        self._gains = gains(self.settings, self.posterior.likelihood.sizes)[None]
        if self.settings.near_miss:
            self._gains = np.zeros((blueprint.space.size, len(self.sizes)))
            for colour, row in enumerate(self._gains):
                right, wrong = self.right_and_wrong(colour)[:, self.plan.slots]
                np.divide(right, wrong, out=row, where=right > 0)
        self.log_of_largest_factor = math.log1p(_ODDS.max() * self._gains.max())

    def start(self, batch: Batch) -> Work:
        """Also make the first pass, which gives each learner's belief in p."""
        work, exclusivity = super().start(batch), self.settings.exclusivity
        n_rivals = work.rivals.sum(axis=1)
        counts = np.arange(n_rivals.max() + 1 if exclusivity else 0)
        work.rival_powers = np.exp(np.outer(counts, self._log_rival_ratio))
        work.log_totals = np.zeros((len(batch.terms), len(RELIABILITY_GRID)))
        for rows in self.blocks(batch):
            work.log_totals[rows] = self.log_totals(work, self.prepare(work, rows, contrast=0.0))
        # Where near misses rule out every set, only the plain sum knows what to do.
        impossible = batch.summed_by_learner(np.isinf(work.log_totals).sum(axis=1)) > 0
        rivals_outside = np.outer(n_rivals, exclusivity * np.log1p(RELIABILITY_GRID))
        counted = (batch.heard > 0) & ~impossible
        work.log_belief = batch.log_belief(
            np.where(counted[:, None], work.log_totals + rivals_outside, 0)
        )
        work.log_belief[impossible] = np.nan
        return work

    def weigh(self, work: Work, rows: Ints) -> None:
        block = self.prepare(work, rows, self.settings.contrast)
        log_totals = (
            self.log_totals(work, block) if self.settings.contrast else work.log_totals[rows]
        )
        log_weights = np.full((len(rows), len(_P)), -np.inf)
        with np.errstate(invalid="ignore"):
            log_weights[:, : len(RELIABILITY_GRID)] = work.log_belief[rows] - log_totals
            log_weights -= log_weights.max(axis=1, keepdims=True)
        self.mix(work, block, log_weights)

    def log_chances(self, colour: int) -> Floats:
        """The part of them that does not depend on p."""
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.right_and_wrong(colour)[1]))

    def prepare(self, work: Work, rows: Ints, contrast: float) -> Any:
        """Give what both passes need for a block. All that is free of p goes in `work.mass`."""
        settings, heard = self.settings, work.batch.heard[rows]
        examples, inside = np.zeros((0, 0), np.int64), self.plan.table()
        if settings.near_miss:
            self.weigh_near_misses(work, rows)
            examples = np.zeros((len(rows), heard.max()), np.int64)
            for lane, counts in enumerate(work.batch.counts[rows]):
                examples[lane, : heard[lane]] = np.arange(len(counts)).repeat(counts)
        else:
            _repeat_in_lanes(self.log_prior, work.mass)
            set_totals(self.plan, work.own, rows, inside)
        if contrast:
            weigh_contrast(len(self.sizes), contrast, work.overlaps, work.mass)
        log_range = heard * self.log_of_largest_factor
        if settings.exclusivity:
            set_totals(self.plan, work.rivals, rows, work.totals)
            log_range -= work.rivals[rows].sum(axis=1) * self._log_rival_ratio.min()
        powers = aligned(len(rows) * (heard.max() + 1), len(_P)).reshape(len(rows), -1, len(_P))
        return _Factors(
            slots=self.plan.slots,
            odds=_ODDS,
            log_rival_ratio=self._log_rival_ratio,
            rival_powers=work.rival_powers,
            gains=self._gains,
            examples=examples,
            heard=heard,
            in_logs=log_range > LARGEST_LOG,
            inside=inside,
            rivals=work.totals,
            powers=powers,
            last_gains=np.full(len(rows), np.nan),
        )

    def log_totals(self, work: Work, block: Any) -> Floats:
        """For each term and p, the log of the mass of all sets."""
        top = np.empty(LANES)
        _find_top(len(self.sizes), work.mass, top)
        sums = np.zeros((len(block.heard), len(_P)))
        scales = sums + np.where(block.in_logs, _LEAST, top[: len(sums)])[:, None]
        _sum_over_sets(block, work.mass, top, aligned(_CHUNK), sums, scales)
        with np.errstate(divide="ignore"):
            return np.asarray((scales + np.log(sums))[:, : len(RELIABILITY_GRID)])

    def mix(self, work: Work, block: Any, log_weights: Floats) -> None:
        """Finish `weigh`, given a weight for each term and p. A term's largest weight is 1."""
        _mix(block, log_weights, np.ones((_CHUNK, LANES)), work.mass)
        to_masses(len(self.sizes), self.settings.exponent, work.mass)


class BinomialSums(InferredSums):
    """Several times faster, without near misses or exclusivity, and up to about 70 examples a term.

    A set that holds n examples has the mass prior × (1 + gain × odds)^n. By the binomial theorem
    that is the sum over j of odds^j × prior × C(n, j) × gain^j, in which p and the set are apart.
    So one sum for each j stands in for twenty values of p. Every term of it is positive.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self._sets = np.exp(self.log_prior), gains(self.settings, self.sizes)
        room = LARGEST_LOG + self.log_prior[self.log_prior > -np.inf].min()
        self._most = int(room // self.log_of_largest_factor)
        self._odds_powers = _ODDS ** np.arange(self._most + 1)[:, None, None]

    def fill(self, batch: Batch) -> int:
        # The belief rests on all of a learner's terms, so one that is left leaves them all.
        too_many = batch.wanted & (batch.summed_by_learner((batch.heard > self._most) * 1) > 0)
        batch.wanted[too_many] = False
        super().fill(batch)
        batch.wanted[too_many] = True
        return int(np.count_nonzero(batch.wanted))

    def prepare(self, work: Work, rows: Ints, contrast: float) -> Any:
        set_totals(self.plan, work.own, rows, work.mass)
        return len(rows), contrast, self._odds_powers[: work.batch.heard[rows].max() + 1]

    def log_totals(self, work: Work, block: Any) -> Floats:
        n_rows, contrast, odds_powers = block
        by_j = aligned(len(odds_powers))
        _sum_for_each_j(*self._sets, contrast, work.overlaps, work.mass, by_j)
        totals = (by_j[:, :n_rows, None] * odds_powers).sum(axis=0)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(totals[:, : len(RELIABILITY_GRID)]))

    def mix(self, work: Work, block: Any, log_weights: Floats) -> None:
        n_rows, contrast, odds_powers = block
        by_j = np.zeros((len(odds_powers), LANES))
        by_j[:, :n_rows] = (np.exp(log_weights) * odds_powers).sum(axis=2)
        in_logs = self.settings.exponent != 1
        _sum_over_j(*self._sets, contrast, work.overlaps, by_j, in_logs, work.mass)
        if in_logs:
            to_masses(len(self.sizes), self.settings.exponent, work.mass)


@lean_kernel
def _sum_for_each_j(
    prior: Floats, gains: Floats, contrast: float, overlaps: Floats, inside: Floats, by_j: Floats
) -> None:
    """Sum prior × C(n, j) × gain^j over the sets."""
    for j in range(len(by_j)):
        store(by_j, j, repeat(0.0))
    for slot in range(len(prior)):
        left, part = load(inside, slot), _prior_in_lanes(prior, slot, contrast, overlaps)
        for j in range(len(by_j)):
            store(by_j, j, load(by_j, j) + part)
            part *= left * (gains[slot] / (j + 1))
            left = left - 1.0


@lean_kernel
def _sum_over_j(
    prior: Floats,
    gains: Floats,
    contrast: float,
    overlaps: Floats,
    weights: Floats,
    in_logs: bool,
    table: Floats,
) -> None:
    """Turn each set's n into the sum of weight(j) × prior × C(n, j) × gain^j, or into its log."""
    for slot in range(len(prior)):
        left, part = load(table, slot), _prior_in_lanes(prior, slot, contrast, overlaps)
        mass = repeat(0.0)
        for j in range(len(weights)):
            mass += part * load(weights, j)
            part *= left * (gains[slot] / (j + 1))
            left = left - 1.0
        store(table, slot, mass)
    for slot in range(len(prior) if in_logs else 0):
        store(table, slot, log(load(table, slot)))


@lean_inlined
def _prior_in_lanes(prior: Floats, slot: int, contrast: float, overlaps: Floats) -> Any:
    return (
        prior[slot] * (1.0 - contrast * load(overlaps, slot)) if contrast else repeat(prior[slot])
    )


@lean_kernel
def _repeat_in_lanes(values: Floats, table: Floats) -> None:
    for slot in range(len(values)):
        store(table, slot, repeat(values[slot]))


@lean_kernel
def _find_top(n_sets: int, logs: Floats, top: Floats) -> None:
    greatest = repeat(_LEAST)
    for slot in range(n_sets):
        greatest = larger(load(logs, slot), greatest)
    store(top, 0, greatest)


@lean_kernel
def _sum_over_sets(
    factors: _Factors, logs: Floats, top: Floats, masses: Floats, sums: Floats, scales: Floats
) -> None:
    """Sum exp(logs) × likelihood. Each total is `sums` × exp(`scales`)."""
    slots = factors.slots
    for low in range(0, len(slots), _CHUNK):
        chunk = range(low, min(low + _CHUNK, len(slots)))
        for index in chunk:
            store(masses, index - low, exp(load(logs, slots[index]) - load(top, 0)))
        for lane in range(len(sums)):
            summed, scale = load_triple(sums, lane), load_triple(scales, lane)
            if factors.in_logs[lane]:
                for index in chunk:
                    own = _log_likelihood(factors, lane, index) + logs[slots[index], lane]
                    if highest(own - scale) > 0:
                        earlier, scale = scale, larger(own, scale)
                        summed *= exp(earlier - scale)
                    summed += exp(own - scale)
            else:
                for index in chunk:
                    summed += _likelihood(factors, lane, index) * load_one(
                        masses, (index - low, lane)
                    )
            store(sums, lane, summed)
            store(scales, lane, scale)


@lean_kernel
def _mix(factors: _Factors, log_weights: Floats, mixed: Floats, logs: Floats) -> None:
    """Add to `logs` the log of each set's weighted sum of likelihoods."""
    slots = factors.slots
    for low in range(0, len(slots), _CHUNK):
        chunk = range(low, min(low + _CHUNK, len(slots)))
        for lane in range(len(log_weights)):
            if factors.in_logs[lane]:
                for index in chunk:
                    weighted = _log_likelihood(factors, lane, index) + load_triple(
                        log_weights, lane
                    )
                    top = highest(weighted)
                    logs[slots[index], lane] += top
                    mixed[index - low, lane] = total(exp(weighted - top))
            else:
                weights = exp(load_triple(log_weights, lane))
                for index in chunk:
                    mixed[np.uint64(index - low), lane] = total(
                        _likelihood(factors, lane, index) * weights
                    )
        for index in chunk:
            store(logs, slots[index], load(logs, slots[index]) + log(load(mixed, index - low)))


@lean_inlined
def _likelihood(factors: _Factors, lane: int, index: int) -> Any:
    """For each p, the product of one term's factors under the set at `index` of the slots."""
    slot, odds = load_one(factors.slots, index), load_triple(factors.odds, 0)
    product = odds * 0.0 + 1.0
    if len(factors.examples):
        for turn in range(factors.heard[lane]):
            gain = load_one(factors.gains, (load_one(factors.examples, (lane, turn)), index))
            if gain:
                product *= odds * gain + 1.0
    else:
        gain = load_one(factors.gains, (0, index))
        if gain != load_one(factors.last_gains, lane):
            factors.last_gains[lane] = gain
            for n in range(factors.heard[lane] + 1):
                store(factors.powers, (lane, n), product)
                product *= odds * gain + 1.0
        product = load_triple(factors.powers, (lane, int(load_one(factors.inside, (slot, lane)))))
    if len(factors.rival_powers):
        product *= load_triple(factors.rival_powers, int(load_one(factors.rivals, (slot, lane))))
    return product


@lean_inlined
def _log_likelihood(factors: _Factors, lane: int, index: int) -> Any:
    """The log of `_likelihood`, for a term with so many factors that they might overflow."""
    slot, odds = factors.slots[index], load_triple(factors.odds, 0)
    logs = none = odds * 0.0
    if len(factors.examples):
        for low in range(0, factors.heard[lane], _FACTORS_IN_RANGE):
            product = none + 1.0
            for turn in range(low, min(low + _FACTORS_IN_RANGE, factors.heard[lane])):
                product *= (
                    odds * load_one(factors.gains, (factors.examples[lane, turn], index)) + 1.0
                )
            logs += log(product)
    else:
        if factors.gains[0, index] != factors.last_gains[lane]:
            factors.last_gains[lane] = factors.gains[0, index]
            store(factors.powers, lane, log(odds * factors.gains[0, index] + 1.0))
        logs = load_triple(factors.powers, lane) * factors.inside[slot, lane]
    if len(factors.rival_powers):
        logs += load_triple(factors.log_rival_ratio, 0) * factors.rivals[slot, lane]
    return logs
