"""The general fast path: the twin of `Posterior.fit`, on any sets, for eight terms at once.

It weighs every set in logarithms, so no number of examples makes it overflow, and it ends in an
average, a draw or a maximum. Each step is a pass over a table of the `SumPlan`'s slots. Where a
mass is only prior × ratio^n, and cannot overflow, multiplying it out spares the exponential.
"""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from huechain.learners.arrays import TIE, Floats, Indices, Ints
from huechain.learners.base import Blueprint, private_draw
from huechain.learners.bayes.posterior import SAME_MISSES, Posterior, meaning_of
from huechain.learners.fast.batch import Batch, log_of_prior, log_ratios
from huechain.learners.fast.compiled import lean_kernel
from huechain.learners.fast.lanes import (
    LANES,
    exp,
    if_above,
    if_digit,
    larger,
    load,
    load_one,
    log,
    repeat,
    store,
)
from huechain.learners.fast.sum_plan import SumPlan, average, set_totals, sum_plan
from huechain.learners.fast.twins import has_no_extension

_MOST_FLOATS_KEPT = 3_000_000
"""For near misses, which have a row of factors for each colour."""
LARGEST_LOG = 600.0
"""Masses are multiplied out only where they are sure to span less than this, in logs."""
_DIGITS = 8


class Work:
    """One batch, and the tables in which its blocks of up to eight rows are weighed."""

    def __init__(self, batch: Batch, plan: SumPlan) -> None:
        self.batch = batch
        self.own = batch.counts.astype(float)
        self.rivals = self.own
        """Under exclusivity, the other terms' examples that count against each row."""
        self.draws = np.zeros(0)
        """For each row, if the learners draw a set."""
        self.mass = plan.table()
        """Each set's mass, or on the way to that its log."""
        self.totals = plan.table()
        self.overlaps = plan.table()
        """Under contrast, each set's largest Jaccard overlap with an earlier term."""
        self.log_totals = self.log_belief = self.rival_powers = np.zeros((0, 0))
        """What `InferredSums` works out for the whole batch. Each has a column for each p."""


class LogSums:
    """Keeps what each set's log mass is made from, in the order of the plan's slots."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.settings = settings = blueprint.settings
        self.posterior: Posterior = blueprint.shared
        hypotheses, likelihood = self.posterior.hypotheses, self.posterior.likelihood
        self.plan = plan = sum_plan(hypotheses)
        self.log_prior = plan.by_slot(log_of_prior(hypotheses.prior))
        self.sizes = plan.by_slot(likelihood.sizes)
        self.p = float(likelihood.reliabilities[0])
        self.log_ratio = log_ratios(settings, self.sizes, self.p)
        if settings.contrast:
            self._widths = plan.by_slot(hypotheses.totals(np.ones(hypotheses.n_colours)))
        self._terms_stand_alone = has_no_extension(blueprint) and settings.reliability != "infer"
        self._heard_once: dict[int, Floats] = {}
        """The curve of a term with one example, for each colour that has been met so."""
        self._log_chances: dict[int, Floats] = {}

    def fill(self, batch: Batch) -> int:
        if not self._terms_stand_alone:
            return self._fill_all(batch)
        # Many terms are heard just once, and then a curve depends on nothing but the colour.
        rows = np.flatnonzero(batch.wanted & (batch.heard == 1))
        singles = list(zip(rows.tolist(), batch.counts[rows].argmax(axis=1).tolist(), strict=True))
        for row, colour in singles:
            if colour in self._heard_once:
                batch.curves[row], batch.wanted[row] = self._heard_once[colour], False
        left = self._fill_all(batch)
        for row, colour in singles:
            if colour not in self._heard_once and not batch.wanted[row]:
                self._heard_once[colour] = batch.curves[row].copy()
        return left

    def _fill_all(self, batch: Batch) -> int:
        settings, plan, work = self.settings, self.plan, self.start(batch)
        for rows in self._blocks_under_contrast(work) if settings.contrast else self.blocks(batch):
            self.weigh(work, rows)
            if settings.decision != "average":
                draws = np.resize(work.draws[rows], LANES)
                _keep_one(plan.slots, settings.decision == "map", draws, work.mass)
            average(plan, work.mass, rows, batch.wanted, batch.curves)
        if settings.contrast:
            # A term that is left would have changed the prior of its learner's later terms.
            batch.wanted[batch.summed_by_learner(batch.wanted.astype(int)) > 0] = True
        return int(np.count_nonzero(batch.wanted))

    def start(self, batch: Batch) -> Work:
        """Work out what the whole batch needs."""
        work = Work(batch, self.plan)
        if self.settings.exclusivity:
            basic = ~np.isin(batch.terms, self.posterior.secondary)[:, None]
            work.rivals = (batch.summed_by_learner(work.own * basic) - work.own) * basic
        if self.settings.decision != "average":
            seeds = np.array([learner.seed for learner in batch.learners], dtype=np.uint64)
            work.draws = private_draw(seeds[batch.owners()], batch.terms, batch.heard)
        return work

    def blocks(self, batch: Batch) -> list[Ints]:
        """The wanted rows, up to eight at a time, by rising number of examples."""
        rows = np.flatnonzero(batch.wanted)
        rows = rows[batch.heard[rows].argsort()]
        few = batch.heard[rows].searchsorted(self.most_multiplied, side="right")
        return [
            part[low : low + LANES]
            for part in (rows[:few], rows[few:])
            for low in range(0, len(part), LANES)
        ]

    @cached_property
    def most_multiplied(self) -> int:
        """The most examples for which masses are multiplied out, or -1."""
        settings = self.settings
        if settings.near_miss or settings.exclusivity or settings.contrast or self.p == 1:
            return -1
        room = LARGEST_LOG / settings.exponent + self.log_prior[self.log_prior > -np.inf].min()
        return int(min(room // max(self.log_ratio.max(), 1e-9), 2**_DIGITS - 1))

    @cached_property
    def powers(self) -> Floats:
        """A row of the sets' priors, and then rows of their ratios to the powers 1, 2, 4, ..."""
        logs = np.column_stack([self.log_prior, np.outer(self.log_ratio, 2 ** np.arange(_DIGITS))])
        digits = self.most_multiplied.bit_length()
        return np.ascontiguousarray(np.exp(self.settings.exponent * logs[:, : 1 + digits].T))

    def weigh(self, work: Work, rows: Ints) -> None:
        """Put (prior × likelihood)^exponent in `work.mass`, up to a factor for each of `rows`."""
        settings, plan, n_sets, p = self.settings, self.plan, len(self.log_prior), self.p
        most = int(work.batch.heard[rows[-1]])
        if most <= self.most_multiplied:
            set_totals(plan, work.own, rows, work.mass)
            _multiply_out(self.powers[: 1 + most.bit_length()], work.mass)
            return
        if settings.near_miss:
            self.weigh_near_misses(work, rows)
        else:
            set_totals(plan, work.own, rows, work.mass)
            _to_log_masses(self.log_prior, self.log_ratio, work.mass)
        if settings.contrast:
            weigh_contrast(n_sets, settings.contrast, work.overlaps, work.mass)
        if p == 1:
            misses = settings.exclusivity * work.rivals[rows] - work.own[rows]
            set_totals(plan, misses, np.arange(len(rows)), work.totals)
            _keep_fewest_misses(n_sets, SAME_MISSES, work.totals, work.mass)
        elif settings.exclusivity:
            set_totals(plan, work.rivals, rows, work.totals)
            log_rival_ratio = settings.exclusivity * math.log((1 - p) / (1 + p))
            _add_multiple(work.totals[:n_sets].ravel(), log_rival_ratio, work.mass.ravel())
        to_masses(n_sets, settings.exponent, work.mass)

    def weigh_near_misses(self, work: Work, rows: Ints) -> None:
        """Put the log prior in `work.mass`, and add each example's `log_chances`."""
        by_lane = work.totals.reshape(LANES, -1)
        by_lane[:, : len(self.log_prior)] = self.log_prior
        own = work.own[rows]
        for lane, colour in np.argwhere(own).tolist():
            if colour not in self._log_chances:
                if len(self._log_chances) * len(self.sizes) > _MOST_FLOATS_KEPT:
                    self._log_chances.popitem()
                self._log_chances[colour] = self.log_chances(colour)
            _add_multiple(self._log_chances[colour], own[lane, colour], by_lane[lane])
        _transpose(by_lane, work.mass)

    def log_chances(self, colour: int) -> Floats:
        """With near misses, the log chance of an example at this colour under each set."""
        right, wrong = self.right_and_wrong(colour)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.p * right + (1 - self.p) * wrong))

    def right_and_wrong(self, colour: int) -> Floats:
        """Two rows: each set's chance of an example at this colour if it is right, and if not."""
        totals, origins = self.plan.table(), np.array(self.posterior.likelihood.origins(colour))
        set_totals(self.plan, origins, np.arange(2), totals)
        return np.asarray(np.ascontiguousarray(totals[: len(self.sizes), :2].T) / self.sizes)

    def _blocks_under_contrast(self, work: Work) -> Iterator[Ints]:
        """Take eight learners through their terms in step, each in the order that it heard them.

        A lane is then a learner's, and `work.overlaps` is brought up to date after each block.
        """
        batch = work.batch
        in_order_heard = np.lexsort((batch.earliest, batch.earliest < 0, batch.owners()))
        lengths = np.diff(batch.first)
        # With the longest lexicons first, the lanes that are still in use are the first ones.
        learners = np.unique(batch.owners()[batch.wanted])
        learners = learners[(-lengths[learners]).argsort()]
        for low in range(0, len(learners), LANES):
            block = learners[low : low + LANES]
            work.overlaps.fill(0)
            for turn in range(lengths[block[0]]):
                rows = in_order_heard[batch.first[block[lengths[block] > turn]] + turn]
                yield rows
                meanings = np.zeros((LANES, batch.counts.shape[1]))
                meanings[: len(rows)] = meaning_of(batch.curves[rows]) & (
                    batch.heard[rows, None] > 0
                )
                set_totals(self.plan, meanings, np.arange(LANES), work.totals)
                _note_overlaps(self._widths, meanings.sum(axis=1), work.totals, work.overlaps)


@lean_kernel
def _multiply_out(powers: Floats, table: Floats) -> None:
    """Turn the number n of examples in each set into prior × ratio^n, by the binary digits of n."""
    for slot in range(powers.shape[1]):
        n, mass = load(table, slot), repeat(load_one(powers, (0, slot)))
        for digit in range(_DIGITS):  # A fixed length lets the compiler unroll it.
            if digit + 1 < len(powers):
                mass = if_digit(n, 1 << digit, mass * load_one(powers, (digit + 1, slot)), mass)
        store(table, slot, mass)


@lean_kernel
def _to_log_masses(log_prior: Floats, log_ratio: Floats, table: Floats) -> None:
    """Turn the number n of examples in each set into the log of prior × ratio^n."""
    for slot in range(len(log_prior)):
        store(table, slot, load(table, slot) * log_ratio[slot] + log_prior[slot])


@lean_kernel
def _add_multiple(values: Floats, times: float, sums: Floats) -> None:
    for index in range(len(values)):
        sums[index] += times * values[index]


@lean_kernel
def _transpose(by_lane: Floats, table: Floats) -> None:
    for slot in range(len(table)):
        for lane in range(LANES):
            table[slot, lane] = by_lane[lane, slot]


@lean_kernel
def _note_overlaps(widths: Floats, meant: Floats, shared: Floats, overlaps: Floats) -> None:
    """Raise each set's overlap to that with a meaning of `meant` colours, `shared` with the set."""
    for slot in range(len(widths)):
        either = larger(load(meant, 0) + widths[slot] - load(shared, slot), 1.0)
        store(overlaps, slot, larger(load(shared, slot) / either, load(overlaps, slot)))


@lean_kernel
def weigh_contrast(n_sets: int, contrast: float, overlaps: Floats, logs: Floats) -> None:
    for slot in range(n_sets):
        store(logs, slot, load(logs, slot) + log(1.0 - contrast * load(overlaps, slot)))


@lean_kernel
def _keep_fewest_misses(n_sets: int, margin: float, misses: Floats, logs: Floats) -> None:
    """Rule out all the sets but those, among the possible, that miss least."""
    fewest = repeat(math.inf)
    for slot in range(n_sets):
        own = if_above(load(logs, slot), -math.inf, load(misses, slot), math.inf)
        fewest = if_above(fewest, own, own, fewest)
    allowed = fewest + margin
    for slot in range(n_sets):
        store(logs, slot, if_above(load(misses, slot), allowed, -math.inf, load(logs, slot)))


@lean_kernel
def to_masses(n_sets: int, exponent: float, table: Floats) -> None:
    """Turn log masses into masses to the `exponent`, of which the largest is 1."""
    top = repeat(-math.inf)
    for slot in range(n_sets):
        top = larger(load(table, slot), top)
    for slot in range(n_sets):
        store(table, slot, exp((load(table, slot) - top) * exponent))


@lean_kernel
def _keep_one(slots: Indices, best_only: bool, draws: Floats, mass: Floats) -> None:
    """Put all the mass on one set, drawn by its mass or from those that tie for the most."""
    whole = top = repeat(0.0)
    for slot in range(len(slots) if best_only else 0):
        top = larger(load(mass, slot), top)
    for slot in slots:
        if best_only:
            store(mass, slot, if_above(load(mass, slot), top * TIE, 1.0, 0.0))
        whole += load(mass, slot)
    target, running, passed = load(draws, 0) * whole, repeat(0.0), repeat(0.0)
    for slot in slots:
        running += load(mass, slot)
        earlier, passed = passed, if_above(running, target, 1.0, 0.0)
        store(mass, slot, passed - earlier)
