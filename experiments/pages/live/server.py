"""Serves the live page on this machine."""

import errno
import logging
import socket
import webbrowser
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

from huechain.experiments.config.design import Design
from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.config.objects import ObjectFiles
from huechain.experiments.config.source import ConfigSource, read_source
from huechain.experiments.errors import InputError, listing
from huechain.experiments.pages.live.settings import Preset, Served, shipped_presets

HOST = "127.0.0.1"
_EXTRA = ("starlette", "uvicorn", "websockets")


def serve(
    config: ConfigSource | None = None,
    *,
    port: int = 8765,
    browser: bool = True,
    wcs: str | Path | None = None,
) -> None:
    """Serve a page on which to try settings and to teach one learner, until Ctrl-C.

    It starts from `config`, or else from the defaults, and listens on 127.0.0.1 only. `port` 0
    takes any free port. `browser` opens the page. It needs the extra `live`.
    """
    if lacking := [name for name in _EXTRA if find_spec(name) is None]:
        raise InputError(
            f'The live page needs {listing(lacking)}. In the checkout: pip install ".[live]"'
        )
    served = what_to_serve(config, wcs)
    with _listening(port) as listener, suppress(KeyboardInterrupt):
        _serve_until_interrupted(served, listener, browser)


def what_to_serve(config: ConfigSource | None, wcs: str | Path | None) -> Served:
    """Check a config as `huechain run` would, and put it before the shipped ones."""
    presets = shipped_presets()
    if config is None:
        return Served(presets, presets[0], wcs)
    objects = ObjectFiles()
    objects.named(config)
    if objects.files:
        raise InputError(
            f"the page's config must be one that a file can hold, and {listing(objects.files)} "
            "came from Python. Save each table or plug-in as a file, and give its name."
        )
    load_experiment(config, wcs=wcs)
    if isinstance(config, Mapping) or Path(config).is_file():
        name = "your config" if isinstance(config, Mapping) else Path(config).name
        taken = any(name == preset.name for preset in presets)
        source = read_source(config)
        name = f"{name} (yours)" if taken else name
        own = Preset(name, "", source.folder.resolve(), Design(source.document))
        return Served([own, *presets], own, wcs)
    return Served(presets, next(each for each in presets if each.name == str(config)), wcs)


def _listening(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"a port is a number from 0 to 65535, not {port}.")
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error})"
        raise InputError(
            f"port {port} {cause}. Choose another with --port, or any free one with --port 0."
        ) from None


def _serve_until_interrupted(served: Served, listener: socket.socket, browser: bool) -> None:
    import uvicorn

    from huechain.experiments.pages.live.app import Workers, live_app

    with closing(Workers()) as workers, ThreadPoolExecutor(1) as thread:
        # A page that the browser kept for its Back button would keep its process too.
        headers = [("Cache-Control", "no-store")]
        app = live_app(served, workers)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", headers=headers))
        # In a thread, since a notebook's own event loop already runs in this one.
        serving = thread.submit(server.run, [listener])
        try:
            address = f"http://{HOST}:{listener.getsockname()[1]}/"
            logging.getLogger("huechain").warning("The page is at %s (Ctrl-C stops it).", address)
            if browser:
                webbrowser.open(address)
            # Windows cannot interrupt a wait that has no time limit.
            while not wait([serving], timeout=0.5).done:
                pass
        finally:
            server.should_exit = True
        serving.result()
