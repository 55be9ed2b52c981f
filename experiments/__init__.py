"""Run experiments, read their results, and compare them with real languages.

Each name is imported when first used, so that `--help` and config errors wait for nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from huechain.experiments.config.source import list_experiments, show_experiment
    from huechain.experiments.errors import InputError, InputWarning, RunError
    from huechain.experiments.learning import learn
    from huechain.experiments.runner.estimate import estimate_experiment
    from huechain.experiments.runner.run import build_model, run_experiment
    from huechain.experiments.store.results import Results, load_results

_HOMES = {
    "InputError": "errors",
    "InputWarning": "errors",
    "Results": "store.results",
    "RunError": "errors",
    "build_model": "runner.run",
    "estimate_experiment": "runner.estimate",
    "learn": "learning",
    "list_experiments": "config.source",
    "load_results": "store.results",
    "run_experiment": "runner.run",
    "show_experiment": "config.source",
}
__all__ = [
    "InputError",
    "InputWarning",
    "Results",
    "RunError",
    "build_model",
    "estimate_experiment",
    "learn",
    "list_experiments",
    "load_results",
    "run_experiment",
    "show_experiment",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
