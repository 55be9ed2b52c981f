"""The places where tasks can run: this process, worker processes, or a Dask cluster."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any, NamedTuple

from huechain.experiments.errors import InputError

MAX_WORKERS = 1024
_ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_CONNECT_SECONDS = 5


class Pool(NamedTuple):
    executor: Executor
    capacity: Callable[[], int]
    """How many tasks to have under way. A cluster can grow."""


def usable_cores() -> int:
    import loky

    return int(loky.cpu_count())


class _ThisProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*args, **kwargs))
        return future


@contextmanager
def local_pool(workers: int) -> Iterator[Pool]:
    """Unlike the standard pool's, loky's workers do not start by rerunning the user's script."""
    if workers == 1:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):
            yield Pool(_ThisProcess(), lambda: 1)
        return
    import loky

    executor = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        yield Pool(executor, lambda: 2 * workers)
    finally:
        executor.shutdown(kill_workers=True)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. In the checkout: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}). "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from None
    with client:
        if not client.nthreads():
            logging.getLogger("huechain").info("Waiting for a worker: dask worker %s", address)
        yield Pool(client.get_executor(pure=False), lambda: 2 * sum(client.nthreads().values()) + 2)
