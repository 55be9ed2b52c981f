"""`huechain serve` as a command: where it listens, how it fails, and how it ends."""

import http.client
import json
import signal
import socket
import sys
import webbrowser
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from live_page import serving
from running import command
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from huechain.experiments import InputError, serve


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(InputError, match=r'needs uvicorn.*pip install "\.\[live\]"'):
        serve()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = command("serve", "--port", port, "--no-browser", timeout=120)
    assert done.returncode == 2
    assert done.stderr.startswith(f"Error: port {port} is in use. Choose another with --port")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"port": 70000}, "from 0 to 65535"),
        ({"config": "nowhere.toml"}, "is no file"),
        ({"config": {"noise": {"color": 0.1}}}, "Did you mean noise.colour"),
        ({"config": "full-colour"}, "huechain fetch-wcs"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(arguments, message):
    with pytest.raises(InputError, match=message):
        serve(**{"port": 0, "browser": False} | arguments)


@pytest.mark.slow
def test_the_browser_is_opened_at_a_page_that_answers(monkeypatch):
    pages = []

    def open_and_interrupt(address):
        pages.append(build_opener(ProxyHandler({})).open(address, timeout=60).read().decode())
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(webbrowser, "open", open_and_interrupt)
    serve(port=0)
    assert "Teach one learner" in pages[0]


@pytest.mark.slow
def test_it_answers_only_its_own_page_and_ctrl_c_ends_every_process():
    with serving() as server:
        page = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
        for name, status in [("127.0.0.1", 200), ("localhost", 200), ("another.invalid", 403)]:
            page.request("GET", "/", headers={"Host": f"{name}:{server.port}"})
            answer = page.getresponse()
            assert (answer.status, bool(answer.read())) == (status, True)
        address = f"ws://127.0.0.1:{server.port}/socket"
        with pytest.raises(InvalidStatus, match="403"):
            connect(address, origin="http://another.invalid", proxy=None)
        with connect(address, origin=server.address.rstrip("/"), proxy=None) as tab:
            tab.send("{}")
            assert "toml" in json.loads(tab.recv(timeout=120))["settings"]
            children = server.children(recursive=True)
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
        assert children
        _, left = psutil.wait_procs(children, timeout=10)
        assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []
        assert server.stderr.read() == ""
