"""Where work is done: in this process, in worker processes, or on a Dask cluster."""

import gc
import logging
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import lru_cache, partial
from itertools import islice
from multiprocessing import Pipe
from typing import Any, Generic, TypeVar

from huechain.experiments.errors import InputError, RunError

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_WORKERS = 1024
_MAX_WORKERS_ON_WINDOWS = 60
"""Windows lets a process wait for 63 others at most, and the pool needs three of those places."""
_SECONDS_ALONE = 3
"""About what it takes to start a worker. Work that ends sooner is done without any."""
_SECONDS_BETWEEN_LOOKS = 0.1
_FEW_CORES = 4
"""With more, this process only feeds the workers, lest a long run of its own hold them up."""
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_CONNECT_SECONDS = 5


class Pool:
    """An executor, and a `capacity` that gives the number of tasks to have under way at once."""

    def __init__(self, executor: Executor, capacity: Callable[[], int]) -> None:
        self.executor, self.capacity = executor, capacity

    def results(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        warm_up: Callable[[], None] | None = None,
    ) -> Generator[tuple[Task, Result], None, None]:
        """Yield each task with its result as it ends, in any order.

        Tasks are taken a few at a time, so memory does not grow with their number. `warm_up`
        readies a late worker for `function`. Raises `RunError` if the workers are lost.
        """
        with closing(_Job(self, function, iter(tasks))) as job:
            yield from job.results_of_the_workers()


class _Job(Generic[Task, Result]):
    """The tasks of one call, and those of them that the workers have."""

    def __init__(
        self, pool: Pool, function: Callable[[Task], Result], tasks: Iterator[Task]
    ) -> None:
        self._pool, self._function, self._tasks = pool, function, tasks
        self._under_way: dict[Future[Result], Task] = {}

    def take(self, count: int) -> list[Task]:
        return list(islice(self._tasks, max(0, count)))

    def hand_out(self) -> None:
        """Give the workers as many tasks as they have room for."""
        for task in self.take(self._pool.capacity() - len(self._under_way)):
            with _noticing_lost_workers():
                self._under_way[self._pool.executor.submit(self._function, task)] = task

    def collect(self, seconds: float) -> list[tuple[Task, Result]]:
        """The tasks that have ended. If none has, wait so long for one."""
        done = wait(self._under_way, seconds, FIRST_COMPLETED).done
        with _noticing_lost_workers():
            return [(self._under_way.pop(future), future.result()) for future in done]

    def results_of_the_workers(self) -> Iterator[tuple[Task, Result]]:
        """Leave all the remaining tasks to the workers."""
        self.hand_out()
        while self._under_way:
            # A cluster can grow while no task ends, so its capacity is asked for again.
            yield from self.collect(seconds=5)
            self.hand_out()

    def close(self) -> None:
        for future in self._under_way:
            future.cancel()


class _PatientPool(Pool):
    """Works in this process, and starts its workers only if the work lasts.

    A second thread starts them and gives them their first tasks, since this one may then be in
    the middle of a run that takes an hour. If it `works_on`, this process is one of the workers.
    """

    def __init__(self, workers: Pool, works_on: bool) -> None:
        super().__init__(workers.executor, workers.capacity)
        self._works_on = works_on
        self.closed = threading.Event()
        self._watcher: threading.Thread | None = None
        self._lock = threading.Lock()
        self._workers_are_up = False
        self._job: _Job[Any, Any] | None = None
        self._error: Exception | None = None

    def results(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        warm_up: Callable[[], None] | None = None,
    ) -> Generator[tuple[Task, Result], None, None]:
        if self._watcher is None:
            watch = partial(self._watch, threading.get_ident(), warm_up or _nothing)
            self._watcher = threading.Thread(target=watch, daemon=True)
            self._watcher.start()
        with closing(_Job(self, function, iter(tasks))) as job:
            self._job = job
            try:
                yield from self._work_here(job, function)
            finally:
                with self._lock:
                    self._job = None
            if self._error:
                raise self._error
            yield from job.results_of_the_workers()

    def _work_here(
        self, job: _Job[Task, Result], function: Callable[[Task], Result]
    ) -> Iterator[tuple[Task, Result]]:
        while True:
            with self._lock:
                ended = job.collect(seconds=0)
                own = job.take(1) if self._works_on or not self._workers_are_up else []
                if self._workers_are_up:
                    job.hand_out()
            yield from ended
            if not own:
                return
            with _one_thread():
                result = function(own[0])
            yield own[0], result

    def _watch(self, working_thread: int, warm_up: Callable[[], None]) -> None:
        seconds = 0.0
        while seconds < _SECONDS_ALONE:
            before = time.process_time()
            if self.closed.wait(_SECONDS_BETWEEN_LOOKS):
                return
            if not _is_importing_or_compiling(working_thread):
                # Processor time counts, as a busy machine has no core for a worker. Waiting
                # counts a little, for a plug-in that leaves its work to another program.
                seconds += max(time.process_time() - before, _SECONDS_BETWEEN_LOOKS / 10)
        self._start_workers(warm_up)

    def _start_workers(self, warm_up: Callable[[], None]) -> None:
        try:
            with _noticing_lost_workers():
                for future in [self.executor.submit(warm_up) for _ in range(self.capacity())]:
                    future.result()
        except RunError:
            # The work has ended, or no worker can start and this process goes on alone.
            return
        with self._lock:
            self._workers_are_up = True
            try:
                if self._job:
                    self._job.hand_out()
            except Exception as error:
                self._error = error


def _is_importing_or_compiling(thread: int) -> bool:
    """That is no sign that the work will last, and each worker would have to do it again."""
    frames = traceback.walk_stack(sys._current_frames().get(thread))
    modules = (str(frame.f_globals.get("__name__")) for frame, _ in frames)
    return any(module.startswith(("importlib.", "numba.")) for module in modules)


def _nothing() -> None:
    """The warm-up of work that needs none."""


@contextmanager
def _noticing_lost_workers() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise RunError(
            f"the workers were lost ({type(error).__name__}: {str(error).strip()}). "
            "Finished work is stored, and the same command takes up the rest."
        ) from error


def choose_pool(
    workers: int | None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    most: int = MAX_WORKERS,
) -> AbstractContextManager[Pool]:
    """The pool that a command's options ask for. Nothing starts until the context is entered.

    With no option there is a worker for each core, once the work has lasted a few seconds.
    `most` is the number of processes that the work could keep busy.
    """
    if scheduler is not None:
        if workers is not None or executor is not None:
            raise InputError("a scheduler has its own workers. Give it or them, not both.")
        return _cluster_pool(scheduler)
    count = count_workers(workers)
    if executor is not None:
        return nullcontext(Pool(executor, lambda: 2 * count))
    count = min(count, most)
    return _patient_pool(count) if workers is None and count > 1 else local_pool(count)


def count_workers(workers: int | None) -> int:
    """The number that the user gave, checked, or else the number of usable cores."""
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"the number of workers must be from 1 to {MAX_WORKERS}, not {workers}.")
    return workers or usable_cores()


def usable_cores() -> int:
    import loky

    return int(loky.cpu_count())


@contextmanager
def local_pool(workers: int) -> Iterator[Pool]:
    """Give a pool of processes on this machine, or this process itself for one worker."""
    if workers == 1:
        with _one_thread():
            yield Pool(_ThisProcess(), lambda: 1)
    else:
        with process_pool(workers) as pool:
            yield pool


class _ThisProcess(Executor):
    """Does each task at once, as it is submitted."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*args, **kwargs))
        return future


def _one_thread() -> AbstractContextManager[Any]:
    """Keep BLAS to one thread, as on a worker, so that its sums come in the same order."""
    limit: AbstractContextManager[Any] = _blas_libraries(len(sys.modules)).limit(limits=1)
    return limit


@lru_cache(1)
def _blas_libraries(modules_imported: int) -> Any:
    """Finding them takes longer than a short run, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def _patient_pool(workers: int) -> Iterator[Pool]:
    works_on = workers <= _FEW_CORES
    with process_pool(workers - 1 if works_on else workers) as processes:
        pool = _PatientPool(processes, works_on)
        try:
            yield pool
        finally:
            pool.closed.set()


@contextmanager
def process_pool(workers: int) -> Iterator[Pool]:
    """Give a pool of other processes. They start with the first task, and are killed at the end.

    Unlike the standard pool's, loky's workers do not start by rerunning the user's script.
    """
    import loky

    if sys.platform == "win32":
        workers = min(workers, _MAX_WORKERS_ON_WINDOWS)
    # Loky renews a worker that has grown by 300 MB, which loses no run and is no fault.
    warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while", module="loky")
    # Nothing is sent. The system closes our end when we die, and the workers see that.
    theirs, ours = Pipe(duplex=False)
    with theirs, ours:
        executor = loky.ProcessPoolExecutor(
            workers, initializer=_start_worker, initargs=(theirs,), env=_ONE_THREAD
        )
        try:
            yield Pool(executor, lambda: 2 * workers)
        finally:
            executor.shutdown(kill_workers=True)


def _start_worker(to_parent: Any) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Imports make many objects and no garbage.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    def watch() -> None:
        with suppress(EOFError, OSError):
            to_parent.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster_pool(address: str) -> Iterator[Pool]:
    """Give the pool of a running Dask scheduler."""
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
        capacity = _ClusterCapacity(lambda: sum(client.nthreads().values()), address)
        yield Pool(client.get_executor(pure=False), capacity)


class _ClusterCapacity:
    """Gives a cluster's capacity, and tells the user when it runs out of workers or regains one."""

    def __init__(self, count_threads: Callable[[], int], address: str) -> None:
        self._count_threads, self._address = count_threads, address
        self._waiting = False

    def __call__(self) -> int:
        threads, log = self._count_threads(), logging.getLogger("huechain")
        if not threads and not self._waiting:
            log.warning(
                "The cluster has no worker, so the run waits for one: dask worker %s\n"
                "Or stop with Ctrl-C. Finished runs are stored.",
                self._address,
            )
        elif threads and self._waiting:
            log.warning("A worker has joined, and the run goes on.")
        self._waiting = not threads
        return 2 * threads + 2
