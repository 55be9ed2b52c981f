"""Downloads of the survey and of published chains, against a server on loopback."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from lab_chains import FERDINAND

from huechain.experiments import import_chains
from huechain.experiments.errors import InputError
from huechain.experiments.readers import published
from huechain.experiments.readers.wcs import SurveyMissingError, load_survey
from huechain.experiments.readers.wcs_files import fetch_wcs

ZIP = "WCS-Data-20110316.zip"


class Archive(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        whole = self.server.files[self.path.rpartition("/")[2]]
        status, length, body = {
            "none": (200, len(whole), whole),
            "cut": (200, len(whole), whole[:100]),
            "cut with a fitting length": (200, 100, whole[:100]),
            "altered": (200, len(whole), whole[::-1]),
            "login page": (200, 13, b"<html></html>"),
            "not found": (404, 13, b"<html></html>"),
        }[self.server.fault]
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HUECHAIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def server(made_up_survey, cache):
    with HTTPServer(("127.0.0.1", 0), Archive) as server:
        server.files = {path.name: path.read_bytes() for path in sorted(made_up_survey.iterdir())}
        server.fault, server.requests = "none", 0
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def fetch(server, port=None):
    hashes = {f"old/{name}": hashlib.sha256(b).hexdigest() for name, b in server.files.items()}
    return fetch_wcs(base_url=f"http://127.0.0.1:{port or server.server_port}/", hashes=hashes)


def test_a_whole_download_is_found_later_and_not_fetched_twice(server, survey):
    with pytest.raises(SurveyMissingError, match="huechain fetch-wcs"):
        load_survey()
    assert fetch(server) == fetch(server)
    assert server.requests == 2
    assert load_survey().answers.equals(survey.answers)


def test_a_damaged_copy_in_the_cache_is_replaced(server):
    copy = fetch(server) / ZIP
    copy.write_bytes(b"rot")
    fetch(server)
    assert copy.read_bytes() == server.files[ZIP]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cut", "before the file was whole"),
        ("cut with a fitting length", "hash"),
        ("altered", "hash"),
        ("login page", "error page"),
        ("not found", "404"),
    ],
)
def test_a_bad_download_is_explained_and_not_kept(server, cache, fault, message):
    server.fault = fault
    with pytest.raises(InputError, match=f"{ZIP}.*{message}.*--wcs"):
        fetch(server)
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_server_that_is_down(server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="could not be reached"):
            fetch(server, deaf.getsockname()[1])


def test_a_cache_that_cannot_be_written(server, cache):
    cache.write_text("a file, where a folder should be")
    with pytest.raises(InputError, match=r"cannot be saved.*HUECHAIN_CACHE"):
        fetch(server)


@pytest.fixture
def chains_server(server, monkeypatch):
    """It has a made-up file of chains, whose hash stands in for the published one."""
    server.files = {"experiment2_FINAL.csv": FERDINAND.encode()}
    source = published.PUBLISHED["ferdinand2020"]
    source = source._replace(sha256=hashlib.sha256(FERDINAND.encode()).hexdigest())
    monkeypatch.setitem(published.PUBLISHED, "ferdinand2020", source)
    monkeypatch.setattr(published, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.delenv("HUECHAIN_DATA", raising=False)
    return server


def test_published_chains_are_downloaded_once(chains_server, tmp_path):
    with pytest.raises(InputError, match=r"Run `huechain import ferdinand2020`.*HUECHAIN_DATA"):
        published.find_published("ferdinand2020", may_download=False)
    assert chains_server.requests == 0
    assert len(import_chains("ferdinand2020", tmp_path / "one").runs) == 2
    assert published.find_published("ferdinand2020", may_download=False).is_file()
    assert chains_server.requests == 1


@pytest.mark.parametrize(("fault", "message"), [("altered", "hash"), ("not found", "404")])
def test_bad_chains_are_explained_and_not_kept(chains_server, tmp_path, fault, message):
    chains_server.fault = fault
    with pytest.raises(InputError, match=f"{message}.*experiment2_FINAL.csv.*HUECHAIN_DATA"):
        import_chains("ferdinand2020", tmp_path / "out")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
