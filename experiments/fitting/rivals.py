"""The models of a ranking: several configs or the conditions of one, checked for fairness."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from huechain.experiments.config.design import Design
from huechain.experiments.config.keys import flatten, overlap, shown, without
from huechain.experiments.config.source import ConfigSource, Overrides
from huechain.experiments.config.unused import refusal
from huechain.experiments.config.vary import changed, making_way
from huechain.experiments.errors import InputError, errors_about
from huechain.experiments.fitting.plan import (
    FitConfig,
    Plan,
    checked_plan,
    clashes_by_vary,
    plan_of,
    read_fit_config,
)
from huechain.experiments.fitting.targets import Target, load_targets, only_space
from huechain.experiments.people.likelihood import same_colours
from huechain.experiments.store.differences import alike

_SAME_FOR_ALL = ("by", "trials", "finalists", "repeats", "folds", "examples", "speakers")


class Rival(NamedTuple):
    """One model of a ranking. It need not have any range."""

    name: str
    plan: Plan


def load_rivals(
    configs: ConfigSource | Sequence[ConfigSource], overrides: Overrides, wcs: str | Path | None
) -> list[Rival]:
    """A rival for each config, or for each of its conditions unless `fit.pool` joins them."""
    sources = [configs] if isinstance(configs, str | Path | Mapping) else list(configs)
    rivals: list[Rival] = []
    for number, source in enumerate(sources, start=1):
        config = read_fit_config(source, overrides)
        if isinstance(source, Mapping) and len(sources) > 1:
            name = f"model {number}"
            config = config._replace(source=config.source._replace(name=name, label=name))
        if config.has_rivals:
            found = list(_conditions_of(config, wcs))
        else:
            found = [Rival(config.source.name, plan_of(config, wcs, needs_ranges=False))]
        for rival in found:
            is_taken = any(rival.name == other.name for other in rivals)
            rivals.append(rival._replace(name=f"{rival.name} ({number})") if is_taken else rival)
    if not rivals:
        raise InputError("there is no model to rank. Name one or more configs.")
    return rivals


def _conditions_of(config: FitConfig, wcs: str | Path | None) -> Iterator[Rival]:
    """What the conditions share applies to those that have a use for it, as in an experiment."""
    source = config.source
    conditions = Design(source.document).conditions
    shared = {key: value for key, value in source.document.items() if key != "conditions"}
    shared_ranges = dict(shared.pop("ranges"))
    own_ranges = {name: _take_ranges_of(name, shared_ranges) for name in conditions}
    unused_by_all: dict[str, str] | None = None
    for name, changes in conditions.items():
        label = f"{source.label}, in the condition {name!r}"
        its_own = changes | own_ranges[name]
        ranges = {
            key: entry
            for key, entry in shared_ranges.items()
            if not any(overlap(key, each) for each in changes) and not clashes_by_vary(key, its_own)
        }
        document = changed(making_way(shared, own_ranges[name]), changes)
        document["ranges"] = ranges | own_ranges[name]
        own = config._replace(source=source._replace(label=label, document=document))
        plan, usage = checked_plan(own, wcs)
        unused = {key.removesuffix(" in [sweep]"): why for key, why in usage.unused().items()}
        for key in unused.keys() & {*changes, *own_ranges[name]}:
            with errors_about(label):
                raise refusal(key, unused[key])
        yield Rival(name, _without(plan, list(unused)))
        for key in (*flatten(shared), *shared_ranges):
            if key in its_own or clashes_by_vary(key, its_own):
                unused[key] = "every condition sets its own"
        if unused_by_all is not None:
            unused = {key: why for key, why in unused_by_all.items() if key in unused}
        unused_by_all = unused
    for key, reason in (unused_by_all or {}).items():
        with errors_about(source.label):
            raise refusal(key, reason)


def _take_ranges_of(condition: str, ranges: dict[str, object]) -> dict[str, object]:
    prefix = f"conditions.{condition}."
    own = [key for key in ranges if key.startswith(prefix)]
    return {key.removeprefix(prefix): ranges.pop(key) for key in own}


def _without(plan: Plan, keys: list[str]) -> Plan:
    """The plan without these keys, whether they have a value or a range."""
    document = plan.source.document
    kept = {key: entry for key, entry in document["ranges"].items() if key not in keys}
    for key in keys:
        document = without(document, key)
    ranges = replace(
        plan.ranges,
        each=tuple(one for one in plan.ranges.each if one.key in kept),
        spreads=tuple(spread for spread in plan.ranges.spreads if spread.key in kept),
    )
    source = plan.source._replace(document=document | {"ranges": kept})
    return replace(plan, source=source, ranges=ranges)


def shared_targets(rivals: list[Rival]) -> tuple[Target, Target | None]:
    """The target and the held-out set. All the rivals must have the same, and the same score."""
    first, *others = rivals
    targets = load_targets(first.plan)
    for other in others:
        for key in _SAME_FOR_ALL:
            ours, theirs = (getattr(each.plan.settings, key) for each in (first, other))
            if ours != theirs:
                raise _unlike(first, other, key)
        if not same_colours(targets[0].space, only_space(other.plan)):
            raise InputError(
                f"{first.name!r} and {other.name!r} name different colours, so no target suits "
                "both. Give them the same colours in [space]."
            )
        for key, one, its in zip(
            ("target", "held_out"), targets, load_targets(other.plan), strict=True
        ):
            if not alike(one and one.content, its and its.content):
                raise _unlike(first, other, key)
    return targets


def _unlike(one: Rival, other: Rival, key: str) -> InputError:
    ours, theirs = (getattr(each.plan.settings, key) for each in (one, other))
    values = " and ".join(shown(each) if each else "not set" for each in (ours, theirs))
    how = values if ours != theirs else f"two different data sets, both named {shown(ours)}"
    return InputError(
        f"rivals must be fitted and scored alike, but {one.name!r} and {other.name!r} differ in "
        f"fit.{key}: {how}. Give them the same, or set it for all with --set fit.{key}=..."
    )
