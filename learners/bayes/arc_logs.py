"""A fast path on the hue circle for the terms that are beyond the tables of `arc_sums`.

It applies where `arc_sums` does, and to any number of examples, in time that grows as the arcs. It
finds each arc's mass as a logarithm, and spends an exponential only on those that would not vanish.
"""

import math

import numpy as np

from huechain.learners.arrays import Bools, Counts, Floats
from huechain.learners.batch import Batch, Results
from huechain.learners.bayes.masses import Masses
from huechain.learners.fast.compiled import inlined, kernel

_LEAST_LOG = -745.0
"""The exponential of anything less is 0."""


class ArcLogs:
    """Keeps each arc's log prior and log ratio, by width and start."""

    def __init__(self, masses: Masses, hues: int) -> None:
        self._log_prior, self._log_ratio = masses.by_width_and_start(hues)
        self._reliable = masses.reliable

    def fill(self, batch: Batch, results: Results) -> int:
        return _fill_rows(self._log_prior, self._log_ratio, self._reliable, batch.counts, *results)


@kernel
def _fill_rows(
    log_prior: Floats,
    log_ratio: Floats,
    reliable: bool,
    counts: Counts,
    wanted: Bools,
    curves: Floats,
    log_totals: Floats,
) -> int:
    hues, left = counts.shape[1], 0
    for row in range(len(counts)):
        if wanted[row]:
            before = np.zeros(2 * hues + 1)
            for hue in range(2 * hues):
                before[hue + 1] = before[hue] + counts[row, hue % hues]
            # With p = 1 an arc has mass only if it holds every example.
            fewest = float(before[hues]) if reliable else 0.0
            top = _greatest_log(log_prior, log_ratio, before, fewest)
            if top == -np.inf:
                left += 1
                continue
            total = _average(log_prior, log_ratio, before, fewest, top, curves[row])
            wanted[row], log_totals[row] = False, top + math.log(total)
    return left


@inlined
def _log_masses(
    log_prior: Floats, log_ratio: Floats, before: Floats, fewest: float, width: int, logs: Floats
) -> None:
    """For the arcs of one width, by start. `before` counts the examples before each hue."""
    priors, ratios, after = log_prior[width - 1], log_ratio[width - 1], before[width:]
    if len(priors) == 1:
        prior, ratio = priors[0], ratios[0]
        for start in range(len(logs)):
            held = after[start] - before[start]
            logs[start] = prior + held * ratio if held >= fewest else -np.inf
    else:
        for start in range(len(logs)):
            held = after[start] - before[start]
            logs[start] = priors[start] + held * ratios[start] if held >= fewest else -np.inf


@inlined
def _greatest_log(log_prior: Floats, log_ratio: Floats, before: Floats, fewest: float) -> float:
    hues = len(log_prior)
    logs, tops = np.zeros(hues), np.full(hues, -np.inf)
    for width in range(1, hues + 1):
        _log_masses(log_prior, log_ratio, before, fewest, width, logs)
        for start in range(hues):
            tops[start] = logs[start] if logs[start] > tops[start] else tops[start]
    top = -np.inf
    for start in range(hues):
        top = max(top, tops[start])
    return top


@inlined
def _average(
    log_prior: Floats, log_ratio: Floats, before: Floats, fewest: float, top: float, curve: Floats
) -> float:
    """Fill `curve` with each hue's part of the mass, and give the total. It only ever adds.

    From the widest arcs down, `reaching[start]` is the mass of those that are at least so wide.
    """
    hues, total = len(curve), 0.0
    logs, reaching, line = np.zeros(hues), np.zeros(hues), np.zeros(2 * hues)
    for width in range(hues, 0, -1):
        _log_masses(log_prior, log_ratio, before, fewest, width, logs)
        counting = 0
        for start in range(hues):
            counting += logs[start] - top > _LEAST_LOG
        for start in range(hues if counting else 0):
            if logs[start] - top > _LEAST_LOG:
                reaching[start] += math.exp(logs[start] - top)
        last_hues = line[width - 1 :]
        for start in range(hues):
            last_hues[start] += reaching[start]
    for start in range(hues):
        total += reaching[start]
    for hue in range(hues):
        curve[hue] = min(1.0, (line[hue] + line[hues + hue]) / total)
    return total
