"""`LogSums` for `reliability = "infer"`, on any sets and with every extension.

One pass over the sets gives a term's total mass under each p, and so the learner's belief in p. A
second mixes each set's masses by that belief. In both, the values of p lie side by side in lanes.

An example inside a set multiplies its mass by 1 + gain × p/(1 − p), and one of a rival term by
((1 − p)/(1 + p))^exclusivity. All else is the same for every p, or for every set. These factors are
multiplied out where they cannot overflow, and are added as logarithms elsewhere.
"""

import math
from typing import NamedTuple

import numpy as np

from huechain.learners.arrays import Bools, Floats, Indices, Ints
from huechain.learners.base import Blueprint
from huechain.learners.bayes.likelihood import RELIABILITY_GRID
from huechain.learners.fast.batch import Batch, gains
from huechain.learners.fast.compiled import inlined, kernel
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
from huechain.learners.fast.log_sums import LogSums, Work, blocks_of, weigh_contrast
from huechain.learners.fast.sum_plan import set_totals

_P = np.resize(RELIABILITY_GRID, 3 * LANES)
"""The grid, and spare lanes after it."""
_LARGEST_LOG = 600.0
_FACTORS_IN_RANGE = 32
"""A product of so many near misses' factors cannot overflow."""
_CHUNK = 64
"""The sets that are taken at once, so that their numbers stay in the fastest cache."""


class _Factors(NamedTuple):
    """What depends on p, for a block of up to eight terms."""

    slots: Indices
    """The sets, smallest first, so that a run of them has the same gain."""
    odds: Floats
    log_rival_ratio: Floats
    rival_powers: Floats
    """A row for each number of rivals' examples. Without exclusivity it has none."""
    gains: Floats
    """One row, by slot. With near misses, a row for each colour."""
    examples: Ints
    """With near misses, each term's colours. Without them it has no rows."""
    heard: Ints
    in_logs: Bools
    inside: Floats
    """A table of the term's own examples in each set, unless there are near misses."""
    rivals: Floats
    """The same for its rivals' examples."""
    chunk: Floats
    """Room for the likelihoods of a chunk of sets."""
    powers: Floats
    """Room for the powers of one set's factor."""


class InferredSums(LogSums):
    """Weighs a set by its likelihood under each p, mixed by the belief in p."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self._odds = _P / (1 - _P)
        self._log_rival_ratio = self.settings.exclusivity * np.log((1 - _P) / (1 + _P))
        self._gains = gains(self.settings, self.sizes)[None]
        if self.settings.near_miss:
            self._gains = np.zeros((blueprint.space.size, len(self.sizes)))
            for colour, row in enumerate(self._gains):
                right, wrong = self.right_and_wrong(colour)
                np.divide(right, wrong, out=row, where=right > 0)
        self._log_of_largest_factor = math.log1p(self._odds.max() * self._gains.max())

    def start(self, batch: Batch) -> Work:
        work = super().start(batch)
        n_rivals = work.rivals.sum(axis=1) * bool(self.settings.exclusivity)
        counts = np.arange(n_rivals.max() + 1 if self.settings.exclusivity else 0)
        work.rival_powers = np.exp(np.outer(counts, self._log_rival_ratio))
        work.log_totals = np.zeros((len(batch.terms), len(RELIABILITY_GRID)))
        for rows in blocks_of(batch):
            work.log_totals[rows] = _log_totals(self._factors(work, rows), work.logs)
        # Where near misses rule out every set, only the plain sum knows what to do.
        impossible = batch.summed_by_learner(np.isinf(work.log_totals).sum(axis=1)) > 0
        rivals_outside = np.outer(n_rivals, self.settings.exclusivity * np.log1p(RELIABILITY_GRID))
        totals = np.where(batch.heard[:, None] > 0, work.log_totals + rivals_outside, 0)
        work.log_belief = batch.log_belief(np.where(impossible[:, None], 0, totals))
        work.log_belief[impossible] = np.nan
        return work

    def weigh(self, work: Work, rows: Ints) -> None:
        factors, log_totals = self._factors(work, rows), work.log_totals[rows]
        if self.settings.contrast:
            weigh_contrast(len(self.sizes), self.settings.contrast, work.overlaps, work.logs)
            log_totals = _log_totals(factors, work.logs)
        log_weights = np.full((len(rows), len(_P)), -np.inf)
        with np.errstate(invalid="ignore"):
            log_weights[:, : len(RELIABILITY_GRID)] = work.log_belief[rows] - log_totals
            log_weights -= log_weights.max(axis=1, keepdims=True)
        _mix(factors, log_weights, aligned(_CHUNK), work.logs)

    def log_chances(self, colour: int) -> Floats:
        """The part of them that does not depend on p."""
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.right_and_wrong(colour)[1]))

    def _factors(self, work: Work, rows: Ints) -> _Factors:
        """Put in `work.logs` all that does not depend on p, and give the rest."""
        settings, heard = self.settings, work.batch.heard[rows]
        examples, inside = np.zeros((0, 0), np.int64), self.plan.table()
        if settings.near_miss:
            self.weigh_near_misses(work, rows)
            examples = np.zeros((len(rows), heard.max()), np.int64)
            for lane, counts in enumerate(work.batch.counts[rows]):
                examples[lane, : heard[lane]] = np.arange(len(counts)).repeat(counts)
        else:
            work.logs[: len(self.log_prior)] = self.log_prior[:, None]
            set_totals(self.plan, work.own, rows, inside)
        log_range = heard * self._log_of_largest_factor
        if settings.exclusivity:
            set_totals(self.plan, work.rivals, rows, work.totals)
            log_range -= work.rivals[rows].sum(axis=1) * self._log_rival_ratio.min()
        return _Factors(
            slots=self.plan.slots,
            odds=self._odds,
            log_rival_ratio=self._log_rival_ratio,
            rival_powers=work.rival_powers,
            gains=self._gains,
            examples=examples,
            heard=heard,
            in_logs=log_range > _LARGEST_LOG,
            inside=inside,
            rivals=work.totals,
            chunk=aligned(_CHUNK, len(_P)),
            powers=aligned(heard.max() + 1, len(_P)),
        )


def _log_totals(factors: _Factors, logs: Floats) -> Floats:
    """For each term and p, the log of the sum over the sets of exp(logs) × likelihood."""
    sums, scales = np.zeros((2, len(factors.heard), len(_P)))
    _sum_over_sets(factors, logs, aligned(_CHUNK), sums, scales)
    with np.errstate(divide="ignore"):
        return np.asarray((scales + np.log(sums))[:, : len(RELIABILITY_GRID)])


@kernel
def _sum_over_sets(
    factors: _Factors, logs: Floats, masses: Floats, sums: Floats, scales: Floats
) -> None:
    """Each total is `sums` × exp(`scales`)."""
    top, chunk = repeat(-1e300), factors.chunk
    for slot in range(len(factors.slots)):
        top = larger(load(logs, slot), top)
    store(masses, 0, top)
    for lane in range(len(sums)):
        scale = -1e300 if factors.in_logs[lane] else masses[0, lane]
        store(scales, lane, load_triple(scales, lane) + scale)
    for low in range(0, len(factors.slots), _CHUNK):
        slots = factors.slots[low : low + _CHUNK]
        for index in range(len(slots)):
            store(masses, index, exp(load(logs, slots[index]) - top))
        for lane in range(len(sums)):
            _likelihoods(factors, lane, slots)
            summed = load_triple(sums, lane)
            if factors.in_logs[lane]:
                scale = earlier = load_triple(scales, lane)
                for index in range(len(slots)):
                    store(chunk, index, load_triple(chunk, index) + logs[slots[index], lane])
                    scale = larger(load_triple(chunk, index), scale)
                summed *= exp(earlier - scale)
                for index in range(len(slots)):
                    summed += exp(load_triple(chunk, index) - scale)
                store(scales, lane, scale)
            else:
                for index in range(len(slots)):
                    summed += load_triple(chunk, index) * load_one(masses, (index, lane))
            store(sums, lane, summed)


@kernel
def _mix(factors: _Factors, log_weights: Floats, mixed: Floats, logs: Floats) -> None:
    """Add to `logs` the log of each set's weighted sum of likelihoods. A term's top weight is 1."""
    chunk = factors.chunk
    for index in range(_CHUNK):
        store(mixed, index, repeat(1.0))
    for low in range(0, len(factors.slots), _CHUNK):
        slots = factors.slots[low : low + _CHUNK]
        for lane in range(len(log_weights)):
            _likelihoods(factors, lane, slots)
            if factors.in_logs[lane]:
                for index in range(len(slots)):
                    weighted = load_triple(chunk, index) + load_triple(log_weights, lane)
                    top = highest(weighted)
                    logs[slots[index], lane] += top
                    mixed[index, lane] = total(exp(weighted - top))
            else:
                weights = exp(load_triple(log_weights, lane))
                for index in range(len(slots)):
                    mixed[index, lane] = total(load_triple(chunk, index) * weights)
        for index in range(len(slots)):
            store(logs, slots[index], load(logs, slots[index]) + log(load(mixed, index)))


@inlined
def _likelihoods(factors: _Factors, lane: int, slots: Indices) -> None:
    """Put in `factors.chunk` one term's likelihood, or its log, for each of `slots` and each p."""
    if len(factors.examples):
        _of_near_misses(factors, lane, slots)
    else:
        _of_examples(factors, lane, slots)
    chunk, in_logs = factors.chunk, factors.in_logs[lane]
    log_ratio = load_triple(factors.log_rival_ratio, 0)
    for index in range(len(slots) if len(factors.rival_powers) else 0):
        rivals, own = load_one(factors.rivals, (slots[index], lane)), load_triple(chunk, index)
        if in_logs:
            store(chunk, index, own + log_ratio * rivals)
        else:
            store(chunk, index, own * load_triple(factors.rival_powers, int(rivals)))


@inlined
def _of_examples(factors: _Factors, lane: int, slots: Indices) -> None:
    odds, powers, in_logs = load_triple(factors.odds, 0), factors.powers, factors.in_logs[lane]
    gain, log_factor = math.nan, odds
    for index in range(len(slots)):
        if load_one(factors.gains, (0, slots[index])) != gain:
            gain = load_one(factors.gains, (0, slots[index]))
            factor, power = odds * gain + 1.0, odds * 0.0 + 1.0
            if in_logs:
                log_factor = log(factor)
            for n in range(0 if in_logs else factors.heard[lane] + 1):
                store(powers, n, power)
                power *= factor
        inside = load_one(factors.inside, (slots[index], lane))
        store(
            factors.chunk,
            index,
            log_factor * inside if in_logs else load_triple(powers, int(inside)),
        )


@inlined
def _of_near_misses(factors: _Factors, lane: int, slots: Indices) -> None:
    odds, in_logs, heard = load_triple(factors.odds, 0), factors.in_logs[lane], factors.heard[lane]
    at_once, none = _FACTORS_IN_RANGE if in_logs else heard + 1, odds * 0.0
    for index in range(len(slots)):
        logs = none
        product = none + 1.0
        for low in range(0, heard, at_once):
            product = none + 1.0
            for turn in range(low, min(low + at_once, heard)):
                row = load_one(factors.examples, (lane, turn))
                product *= odds * load_one(factors.gains, (row, slots[index])) + 1.0
            if in_logs:
                logs += log(product)
        store(factors.chunk, index, logs if in_logs else product)
