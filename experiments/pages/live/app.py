"""The web app: the page's files, and for each open tab a socket and a process of its own.

With its own process, a slow run can be killed and holds up no other tab.
"""

import asyncio
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

from loky.process_executor import ShutdownExecutorError
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose

from huechain.experiments.config.keys import Document
from huechain.experiments.pages.live.answers import Screen, answer, forget, warm_up
from huechain.experiments.pages.live.settings import Choice, Served
from huechain.experiments.pools import process_pool

_STATIC = Path(__file__).parents[1] / "static"
_THIS_MACHINE = ("127.0.0.1", "localhost")
_DIED = "the model's process ended, perhaps for lack of memory. Try smaller settings."


class Worker:
    """One process, which starts at once."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self.executor = self._stack.enter_context(process_pool(1)).executor

    def kill(self) -> None:
        self._stack.close()


class Workers:
    """Keeps one idle process, since a new one takes seconds to start and a reload should not."""

    def __init__(self) -> None:
        first = Worker()
        first.executor.submit(warm_up)
        self._spare: Worker | None = first
        self._taken: set[Worker] = set()

    def take(self) -> Worker:
        worker, self._spare = self._spare or Worker(), None
        self._taken.add(worker)
        return worker

    def give_back(self, worker: Worker) -> None:
        """For a worker that is idle."""
        if self._spare is None:
            self._taken.discard(worker)
            self._spare = worker
            # One that has died is replaced when it is next asked for something.
            with suppress(BrokenExecutor):
                worker.executor.submit(forget)
        else:
            self.kill(worker)

    def kill(self, worker: Worker) -> None:
        self._taken.discard(worker)
        worker.kill()

    def close(self) -> None:
        """Kill them all."""
        for worker in filter(None, [*self._taken, self._spare]):
            self.kill(worker)


class Tab:
    """One open page. Its screen is kept here, and so outlives the process that has its model."""

    def __init__(self, served: Served, workers: Workers) -> None:
        self._served, self._workers = served, workers
        self._screen = Screen(Choice.opening(served.first))
        self._worker = workers.take()
        self._is_busy = False

    async def converse(self, socket: WebSocket) -> None:
        """Answer until the tab is closed. It sends one request at a time, or `stop` during one."""

        async def reply_to(request: str) -> None:
            await socket.send_json(await self._ask(request))

        await socket.accept()
        replying = None
        try:
            async for message in socket.iter_text():
                if message != "stop":
                    replying = asyncio.create_task(reply_to(message))
                    # Let the work begin, so that a `stop` that follows at once finds it.
                    await asyncio.sleep(0)
                elif self._is_busy:
                    self._replace_worker()
        finally:
            (self._workers.kill if self._is_busy else self._workers.give_back)(self._worker)
            if replying:
                replying.cancel()

    async def _ask(self, request: str) -> Document:
        worker, self._is_busy = self._worker, True
        try:
            work = worker.executor.submit(answer, self._served, self._screen, request)
            self._screen, reply = await asyncio.wrap_future(work)
        except ShutdownExecutorError:
            return {"stopped": True}
        except BrokenExecutor:
            if worker is self._worker:
                self._replace_worker()
            return {"problem": _DIED}
        finally:
            self._is_busy = False
        return dict(reply)

    def _replace_worker(self) -> None:
        self._workers.kill(self._worker)
        self._worker = self._workers.take()


def live_app(served: Served, workers: Workers) -> ASGIApp:
    async def open_tab(socket: WebSocket) -> None:
        await Tab(served, workers).converse(socket)

    routes = [
        Route("/", lambda _: FileResponse(_STATIC / "live.html")),
        WebSocketRoute("/socket", open_tab),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return _for_own_page_only(Starlette(routes=routes))


def _for_own_page_only(app: ASGIApp) -> ASGIApp:
    """Any site that is open in the browser could otherwise connect, and read the user's config."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope)):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse("Open this page at 127.0.0.1.", 403)(scope, receive, send)

    return guarded


def _is_own(headers: Headers) -> bool:
    own = f"http://{headers.get('host', '')}"
    return urlsplit(own).hostname in _THIS_MACHINE and headers.get("origin", own) == own
