"""Two studies of what chains make of their learners' prior.

`prior`: a chain of samplers converges to it from any start, and a chain of maximisers does not.
`teachers`: with many teachers, samplers amplify it.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import chisquare

from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document
from huechain.experiments.config.setup import Setup
from huechain.experiments.plots.style import new_figure
from huechain.experiments.studies.study import (
    Findings,
    Row,
    Study,
    StudyRunner,
    above,
    below,
    near,
    near_mean,
)
from huechain.learners.base import Blueprint, Learner, Lexicon
from huechain.simulation.model import ColourModel
from huechain.simulation.world import Founder, Start, World, Written

HUES, GENERATIONS, CHAINS, EARLY = 20, 100, 500, 5
BOTTLENECKS, DECISIONS = (2, 10), {"sample": "samplers", "map": "MAP"}
ALPHA, RELIABILITY, PLAIN_CHAINS = 0.001, 0.8, 2000


def _world_from(config: Document, start: Start) -> World:
    """The world of a config with one group and no schedule, but with other founders."""
    world = Setup(config, Inputs()).world
    (phase,) = world.phases.values()
    groups = (replace(phase.groups[0], start=start),)
    return replace(world, phases={0: replace(phase, groups=groups)})


def _widths(decision: str, bottleneck: int, chains: int) -> pd.DataFrame:
    """The width of each chain's arc in each generation. Production matches the likelihood."""
    config = {
        "space": {"hues": HUES},
        "learner": {"reliability": RELIABILITY, "decision": decision},
        "population": {"size": 1},
        "transmission": {"bottleneck": bottleneck, "production": "hypothesis", "invention": 0},
        "noise": {"colour": 0.2},
    }
    world = _world_from(config, Written(Lexicon(np.array([0]), np.eye(1, HUES))))
    rows = []
    for chain in range(chains):
        model = ColourModel(world, seed=bottleneck * CHAINS + chain)
        for generation in range(1, GENERATIONS + 1):
            model.step()
            width = int(model.places[0].learner.lexicon().membership.sum())
            rows.append((decision, bottleneck, chain, generation, width))
    return pd.DataFrame(rows, columns=["decision", "bottleneck", "chain", "generation", "width"])


def _plain_map_widths(bottleneck: int, chains: int) -> dict[int, pd.Series]:
    """The widths of MAP chains in each generation, by plain sums that share no code with ours."""
    rng = np.random.default_rng(bottleneck)
    start, width = np.divmod(np.arange(HUES * HUES), HUES)
    width += 1
    holds = 1.0 * ((np.arange(HUES)[:, None] - start) % HUES < width)
    log_chance = np.log(RELIABILITY * holds / width + (1 - RELIABILITY) / HUES)
    arcs, widths = np.zeros(chains, dtype=np.int64), {}
    for generation in range(1, GENERATIONS + 1):
        counts = rng.multinomial(bottleneck, np.exp(log_chance.T[arcs]))
        fit = counts @ log_chance
        tied = fit > fit.max(axis=1, keepdims=True) - 1e-9
        chosen = rng.random(chains) * tied.sum(axis=1)
        arcs = (tied.cumsum(axis=1) > chosen[:, None]).argmax(axis=1)
        widths[generation] = pd.Series(width[arcs])
    return widths


def _against_plain_map(data: pd.DataFrame) -> Iterator[Row]:
    """Almost any broken learner has widths that are not uniform, so MAP must also be right."""
    for bottleneck, own in data[data["decision"] == "map"].groupby("bottleneck"):
        plain = pd.DataFrame(_plain_map_widths(bottleneck, PLAIN_CHAINS))
        ours = own.pivot(index="chain", columns="generation", values="width")
        for name, theirs in _of_each_chain(plain).items():
            label, found = f"MAP, bottleneck {bottleneck}: {name}", _of_each_chain(ours)[name]
            yield near_mean(label, found, theirs.mean(), theirs.std(), PLAIN_CHAINS)


def _of_each_chain(widths: pd.DataFrame) -> dict[str, pd.Series]:
    """Two statistics, from a row for each chain and a column for each generation."""
    return {
        "mean width over the run": widths.mean(axis=1),
        "changes of width in a run": (widths.diff(axis=1).abs() > 0).sum(axis=1),
    }


def _run_prior(runner: StudyRunner) -> Findings:
    chains = CHAINS // 3 if runner.quick else CHAINS
    data = pd.concat(runner.map(_widths, itertools.product(DECISIONS, BOTTLENECKS, [chains])))
    rows = []
    last = data[data["generation"] == GENERATIONS].groupby(["decision", "bottleneck"], sort=False)
    for (decision, bottleneck), widths in last["width"]:
        p = chisquare(np.bincount(widths, minlength=HUES + 1)[1:]).pvalue
        label = f"{DECISIONS[decision]}, bottleneck {bottleneck}: p of uniform widths"
        if decision == "sample":
            rows.append(above(label, None, p, ALPHA).published())
        else:
            rows.append(below(label, None, p, ALPHA))
    early = data.query(f"decision == 'sample' and generation == {EARLY}").groupby("bottleneck")[
        "width"
    ]
    means = early.mean()
    lag = (means[2] - means[10]) / np.hypot(*early.sem())
    at = f"mean width at generation {EARLY}"
    rows += [Row(f"samplers, bottleneck {b}: {at}", None, means[b]) for b in BOTTLENECKS]
    rows.append(above("samplers: standard errors by which 10 lags 2", None, lag, 3))
    return Findings([*rows, *_against_plain_map(data)], data)


def _draw_prior(data: pd.DataFrame) -> Figure:
    figure, ((over_time, at_end),) = new_figure(1, 2, width="two", height=2.7)
    chains = data.groupby(["decision", "bottleneck"], sort=False)
    for ((decision, bottleneck), widths), dashes in zip(
        chains, ["-", "--", "-.", ":"], strict=True
    ):
        label = f"{DECISIONS[decision]}, bottleneck {bottleneck}"
        over_time.plot(widths.groupby("generation")["width"].mean(), dashes, label=label)
        last = widths[widths["generation"] == GENERATIONS]["width"]
        at_end.plot(
            range(1, HUES + 1), np.bincount(last, minlength=HUES + 1)[1:] / len(last), dashes
        )
    over_time.axhline((HUES + 1) / 2, color="grey", linewidth=0.5, label="the prior")
    at_end.axhline(1 / HUES, color="grey", linewidth=0.5)
    over_time.set(xlabel="Generation", ylabel="Mean width (hues)")
    at_end.set(xlabel="Last width (hues)", ylabel="Share of chains", xticks=[1, 5, 10, 15, 20])
    figure.legend(loc="outside upper center", ncols=3)
    return figure


PRIOR = Study(
    citation="Griffiths & Kalish (2007).",
    note="A sampler that ignored its data would converge too, so the wider bottleneck must also "
    "leave the start more slowly. The theorem does not cover the default learner, which averages. "
    "MAP chains must also match a plain NumPy version, within 3.5 standard errors.",
    run=_run_prior,
    draw=_draw_prior,
)


PUBLISHED = {1: 0.6, 2: 0.822, 3: 0.983, 4: 0.992, 5: 0.998}
STILL_MOVING = {3: 0.613, 4: 0.632, 5: 0.671}
"""The expected shares with one teacher, where 100 generations are too few to reach the prior."""
FAVOURED_PRIOR, AGENTS, REPLICATES = 0.6, 500, 10


class _MostlyFavoured:
    """Seven founders in ten have the favoured grammar."""

    def n_words(self, founders: int) -> int:
        return 1

    def founders(
        self, blueprints: Sequence[Blueprint], rng: np.random.Generator, new_words: Iterator[int]
    ) -> list[Learner]:
        grammars = [Lexicon(np.array([0]), np.eye(1, 2, grammar)) for grammar in (0, 1)]
        favoured = 0.7 * len(blueprints)
        return [Founder(each, grammars[place >= favoured]) for place, each in enumerate(blueprints)]


def _share(teachers: str | int, bottleneck: int, replicate: int) -> float:
    """A grammar is a set of one colour. A random colour one time in ten is a swap one in twenty."""
    grammars = {"sets": [[0], [1]], "prior": [FAVOURED_PRIOR, 1 - FAVOURED_PRIOR]}
    config = {
        "space": {"hues": 2},
        "learner": {"reliability": 0.9, "decision": "sample", "hypotheses": [grammars]},
        "population": {"size": AGENTS, "teachers": teachers},
        "transmission": {"bottleneck": bottleneck, "production": "hypothesis", "invention": 0},
        "noise": {"colour": 0.1},
    }
    model = ColourModel(_world_from(config, _MostlyFavoured()), bottleneck * REPLICATES + replicate)
    shares = []
    for generation in range(1, 101):
        model.step()
        if generation >= 50:
            shares += [agent.learner.lexicon().membership[0, 0] for agent in model.places]
    return float(np.mean(shares))


def _run_teachers(runner: StudyRunner) -> Findings:
    bottlenecks = [2] if runner.quick else list(PUBLISHED)
    runs = [(who, b, n) for who in ("all", 1) for b in bottlenecks for n in range(REPLICATES)]
    data = pd.DataFrame(runs, columns=["teachers", "bottleneck", "replicate"])
    data = data.assign(teachers=data["teachers"].astype(str), share=runner.map(_share, runs))
    shares = data.groupby(["teachers", "bottleneck"])["share"].mean()
    rows = [
        near(f"many teachers, b = {b}: share", PUBLISHED[b], shares["all", b], 0.03).published()
        for b in bottlenecks
    ]
    for b in bottlenecks:
        label = f"one teacher, b = {b}: share"
        if b in STILL_MOVING:
            rows.append(Row(label, STILL_MOVING[b], shares["1", b]))
        else:
            rows.append(near(label, FAVOURED_PRIOR, shares["1", b], 0.03).published())
    return Findings(rows, data)


def _draw_teachers(data: pd.DataFrame) -> Figure:
    figure, ((ax,),) = new_figure()
    for who, label, style in (("all", "many teachers", "o-"), ("1", "one teacher", "s--")):
        shares = data[data["teachers"] == who].groupby("bottleneck")["share"].agg(["mean", "sem"])
        ax.errorbar(shares.index, shares["mean"], shares["sem"], fmt=style, label=label)
    ax.plot(list(PUBLISHED), list(PUBLISHED.values()), "kx", markersize=8, label="Smith (2009)")
    ax.axhline(FAVOURED_PRIOR, color="grey", linewidth=0.5, label="the prior")
    ax.set(xlabel="Bottleneck (utterances)", ylabel="Share of favoured grammar (± se)")
    ax.set_xticks(list(PUBLISHED))
    ax.legend(loc="center right", bbox_to_anchor=(1, 0.62))
    return figure


TEACHERS = Study(
    citation="Smith (2009), Iterated learning in populations of Bayesian agents, Table 1.",
    note="Shares are means over generations 50 to 100. With one teacher, chains at b = 3 to 5 are "
    "still moving then, so those rows only report.",
    run=_run_teachers,
    draw=_draw_teachers,
)
