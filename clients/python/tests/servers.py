"""The real Recourse, and loopback servers for real libraries to fail against."""

import base64
import contextlib
import json
import os
import re
import secrets
import socket
import subprocess
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

HANG = "hang"
DROP = "drop"


@dataclass
class Reply:
    status: int = 200
    body: object = "ok"
    headers: dict = field(default_factory=dict)


def busy(status=503):
    """A transient failure whose retry is quick."""
    return Reply(status, "try later", {"retry-after-ms": "5"})


@dataclass
class Request:
    path: str
    headers: object
    body: bytes
    at: float


class Peer:
    """An HTTP server that gives its replies in turn and repeats the last. A reply may be a function."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.peer = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def sent_to(self, path):
        return [request for request in self.requests if request.path == path]

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        peer = self.server.peer
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, self.headers, body, time.monotonic())
        peer.requests.append(request)
        reply = peer.replies.pop(0) if len(peer.replies) > 1 else peer.replies[0]
        reply = reply(request) if callable(reply) else reply
        if reply == HANG:
            peer.closing.wait()
        if reply in (HANG, DROP):
            return
        is_text = isinstance(reply.body, str)
        content = (reply.body if is_text else json.dumps(reply.body)).encode()
        headers = {"Content-Type": "text/plain" if is_text else "application/json", **reply.headers}
        with contextlib.suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Recourse:
    """The server's binary, running."""

    def __init__(self, binary, data_dir, *flags):
        self.data_dir = data_dir
        self.key = secrets.token_hex(24)
        env = {k: v for k, v in os.environ.items() if not k.startswith(("RECOURSE_", "DATABASE_", "OPENAI_"))}
        env["RECOURSE_ADMIN_KEY"] = self.key
        env["RECOURSE_SECRET_KEY"] = base64.b64encode(secrets.token_bytes(32)).decode()
        command = [binary, "serve", "--data-dir", data_dir, "--listen", "127.0.0.1:0", *flags]
        self._process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)
        found = (re.search(r"serving at (\S+)", line) for line in self._process.stdout)
        self.url = next(filter(None, found))[1]
        self.api = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {self.key}"}, timeout=20
        )

    def get(self, path, **params):
        return self.api.get(path, params=params).raise_for_status().json()

    def register(self, tool, **settings):
        self.api.put(f"/v1/registry/tools/{tool}", json=settings).raise_for_status()

    def log(self, tool):
        """The tool's recorded failures, oldest first."""
        items = self.get("/v1/interpretations", tool=tool)["items"]
        return [self.get(f"/v1/interpretations/{item['id']}") for item in reversed(items)]

    def forward(self, request):
        """Relays a Peer's request, so that the Peer can stand for the network in between."""
        names = ("Authorization", "Idempotency-Key")
        headers = {name: request.headers[name] for name in names if name in request.headers}
        method = "POST" if request.body else "GET"
        reply = self.api.request(method, request.path, content=request.body, headers=headers)
        return Reply(reply.status_code, reply.json())

    def kill(self):
        """For a server that has no Postgres of its own to stop."""
        self._process.kill()
        self.stop()

    def stop(self):
        self.api.close()
        self._process.terminate()
        self._process.communicate(timeout=60)


class Relay:
    """Carries TCP connections to a Unix socket until it is cut."""

    def __init__(self, path):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = [self._listener]
        threading.Thread(target=self._accept, args=(path,), daemon=True).start()

    def cut(self):
        for one in self._sockets:
            with contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()

    def _accept(self, path):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.socket(socket.AF_UNIX)
                far.connect(path)
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    @staticmethod
    def _copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def eventually(condition):
    give_up = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < give_up, "the condition never held"
        time.sleep(0.02)
    return result
