"""Twins of the sums in `experiments/analysis/measures.py` and `experiments/runner/recorder.py`.

They are plain loops, which Numba compiles in a fraction of the time that NumPy's calls take it.
"""

from typing import Any

import numpy as np

from huechain.learners.arrays import TIE, Floats, Ints
from huechain.learners.fast.compiled import inlined, kernel


def measure_adults(snapshot: Any, last_map: Ints, distances: Floats) -> tuple[Any, ...]:
    """The fields of `Measured`, in order."""
    first, row_terms, membership, use, need = snapshot
    terms = np.array(sorted(set(row_terms.tolist())), dtype=np.int64)
    term_of_row = terms.searchsorted(row_terms)
    return _measure(first, terms, term_of_row, membership, use, need, last_map, distances)


@kernel
def _measure(
    first: Ints,
    terms: Ints,
    term_of_row: Ints,
    membership: Floats,
    use: Floats,
    need: Floats,
    last_map: Ints,
    distances: Floats,
) -> tuple[Any, ...]:
    agents, colours, n_terms = len(first) - 1, len(need), len(terms)
    share, curves = np.zeros((n_terms, colours)), np.zeros((n_terms, colours))
    speakers, agreeing = np.zeros(n_terms, np.int64), np.zeros(colours)
    for row in range(len(term_of_row)):
        own = np.uint64(term_of_row[row])
        speakers[own] += 1
        for colour in range(colours):
            agreeing[colour] += use[row, colour] * share[own, colour]
        for colour in range(colours):
            share[own, colour] += use[row, colour]
        for colour in range(colours):
            curves[own, colour] += membership[row, colour]

    usage, extent, prototype = np.zeros(n_terms), np.zeros(n_terms), np.zeros(n_terms, np.int64)
    for term in range(n_terms):
        for colour in range(colours):
            share[term, colour] /= agents
        needed = named = 0.0
        for colour in range(colours):
            needed += share[term, colour] * need[colour]
            named += share[term, colour]
        usage[term], extent[term] = needed, named / colours
        prototype[term] = _central_peak(curves[term], distances)

    modal_map, modal, n_modal = _modal_rows(share), np.zeros(n_terms, np.bool_), 0.0
    for colour in range(len(modal_map)):
        n_modal += not modal[modal_map[colour]]
        modal[modal_map[colour]] = True
        modal_map[colour] = terms[modal_map[colour]]

    agreement = change = np.nan
    if agents > 1:
        agreed = 0.0
        for colour in range(colours):
            agreed += agreeing[colour] * need[colour]
        agreement = min(1.0, agreed / (agents * (agents - 1) / 2))
    complexity = _information(share, usage, need)
    if len(last_map):
        change = _variation(last_map, modal_map, need)
    coverage, overlap = _coverage(first, membership)
    whole = (agents, n_modal, agreement, complexity, change, coverage, overlap, modal_map)
    return whole + (terms, share, modal, usage, extent, prototype, speakers)  # noqa: RUF005


@inlined
def _modal_rows(share: Floats) -> Ints:
    """Terms come oldest first, so a later one must win outright."""
    rows = np.zeros(share.shape[1], np.int64)
    best = np.zeros(len(rows))
    for term in range(len(share)):
        for colour in range(len(rows)):
            wins = share[term, colour] * TIE > best[colour]
            rows[colour] = term if wins else rows[colour]
            best[colour] = share[term, colour] if wins else best[colour]
    return rows


@inlined
def _central_peak(curve: Floats, distances: Floats) -> int:
    """Of the colours that tie for the top of the curve, the one nearest to the others."""
    top, ties, peak = 0.0, 0, 0
    for colour in range(len(curve)):
        top = curve[colour] if curve[colour] > top else top
    for colour in range(len(curve)):
        ties += curve[colour] >= top * TIE
        peak += colour if curve[colour] >= top * TIE else 0
    if ties == 1:
        return peak
    least = np.inf
    for colour in range(len(curve)):
        if curve[colour] >= top * TIE:
            spread = 0.0
            for other in range(len(curve)):
                if curve[other] >= top * TIE:
                    spread += distances[colour, other] * distances[colour, other]
            if spread < least * TIE:
                peak, least = colour, spread
    return peak


@inlined
def _coverage(first: Ints, membership: Floats) -> tuple[float, float]:
    covered = overlapped = 0
    held = np.zeros(membership.shape[1], np.int64)
    for agent in range(len(first) - 1):
        for row in range(np.uint64(first[agent]), np.uint64(first[agent + 1])):
            for colour in range(len(held)):
                # Rounding must not lift a membership of exactly a half above it.
                held[colour] += membership[row, colour] * TIE > 0.5
        for colour in range(len(held)):
            covered += held[colour] > 0
            overlapped += held[colour] > 1
            held[colour] = 0
    cells = (len(first) - 1) * len(held)
    return covered / cells, overlapped / cells


@inlined
def _information(share: Floats, usage: Floats, need: Floats) -> float:
    """I(colour; word) among the agents who have any word."""
    bits = used = 0.0
    for term in range(len(share)):
        used += usage[term]
        # Neighbouring colours often have one share, and a logarithm is slow.
        last_share = log_ratio = 0.0
        for colour in range(len(need)):
            if share[term, colour] > 0 and usage[term] > 0:
                if share[term, colour] != last_share:
                    last_share = share[term, colour]
                    log_ratio = np.log2(last_share / usage[term])
                bits += need[colour] * share[term, colour] * log_ratio
    return max(0.0, bits / used) if len(share) > 1 else 0.0


@inlined
def _variation(before: Ints, after: Ints, need: Floats) -> float:
    """Variation of information, H(before | after) + H(after | before)."""
    rows, n_rows = _ranks(before)
    columns, n_columns = _ranks(after)
    joint, by_row, by_column = np.zeros((n_rows, n_columns)), np.zeros(n_rows), np.zeros(n_columns)
    for colour in range(len(need)):
        joint[rows[colour], columns[colour]] += need[colour]
    for row in range(n_rows):
        for column in range(n_columns):
            by_row[row] += joint[row, column]
            by_column[column] += joint[row, column]
    bits = 0.0
    for row in range(n_rows):
        for column in range(n_columns):
            both = joint[row, column]
            if both > 0:
                bits += both * np.log2(by_row[row] / both * (by_column[column] / both))
    return bits


@inlined
def _ranks(words: Ints) -> tuple[Ints, int]:
    """Number the words in the order in which they first appear, and count them."""
    ranks, seen = np.zeros(len(words), np.int64), np.zeros(len(words), np.int64)
    count = rank = 0
    for index in range(len(words)):
        if index == 0 or words[index] != words[index - 1]:
            seen[count], rank = words[index], 0
            while seen[rank] != words[index]:
                rank += 1
            count += rank == count
        ranks[index] = rank
    return ranks, count


@kernel
def shares_above_0(share: Floats, n_terms: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    count = 0
    for row in range(len(share)):
        for colour in range(share.shape[1]):
            count += share[row, colour] > 0
    # Every cell is written, and is kept only if it is above 0, which spares the loop a branch.
    where, values = np.empty((3, count + 1), np.int64), np.empty(count + 1)
    kept = low = np.uint64(0)
    for owner in range(len(n_terms)):
        high = low + np.uint64(n_terms[owner])
        for colour in range(share.shape[1]):
            for row in range(low, high):
                where[0, kept], where[1, kept], where[2, kept] = owner, colour, row
                values[kept] = share[row, colour]
                kept += np.uint64(share[row, colour] > 0)
        low = high
    return where[0, :count], where[1, :count], where[2, :count], values[:count]
