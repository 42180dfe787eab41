"""A server of our own on loopback, in place of every host."""

import dataclasses
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pooch
import pytest

from irbl_lib.datasets._catalogue import CATALOGUE, SOURCES, Source


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.paths.append(self.path)
        fault = server.faults.pop(0) if server.faults else None
        if fault == "silent":
            server.over.wait(5)
        if fault in ("silent", "hung up"):
            return
        self.send_response(fault if isinstance(fault, int) else 200)
        if fault != "no length":
            self.send_header("Content-Length", str(len(server.body) + (fault == "cut")))
        self.end_headers()
        self.wfile.write(b"9" + server.body[1:] if fault == "corrupt" else server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It serves a two-row `fourclass`. Each of `faults` spoils one answer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.faults, server.body = [], [], b"1 1:0.5 2:2\n-1 2:3"
        server.pauses = []
        server.over, server.url = threading.Event(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        source = Source([f"{server.url}/upstream"], hashlib.sha256(server.body).hexdigest())
        for file in SOURCES:  # no test can reach a real host
            monkeypatch.setitem(SOURCES, file, source)
        small = dataclasses.replace(CATALOGUE["fourclass"], shape=(2, 2))
        monkeypatch.setitem(CATALOGUE, "fourclass", small)
        monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=server.pauses.append))
        monkeypatch.setenv("IRBL_DATA_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("IRBL_OFFLINE")
        monkeypatch.delenv("IRBL_DATA_MIRROR", raising=False)
        yield server
        server.over.set()
        server.shutdown()
