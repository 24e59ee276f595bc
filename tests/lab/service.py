"""An HTTP service on a free loopback port, which answers as a test tells it to and remembers what it was asked."""

import json
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.lab.certificates import self_signed


class Asked(NamedTuple):
    method: str
    target: str
    headers: dict
    body: bytes


class Service(ThreadingHTTPServer):
    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.asked = []
        self.routes = {}
        """By path: a JSON value, or a function that takes the handler and answers."""
        self.closing = threading.Event()

    @property
    def targets(self):
        return [asked.target for asked in self.asked]


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append(Asked(self.command, self.path, dict(self.headers), self.body))
        route = self.server.routes.get(self.path.partition("?")[0], self.server.routes.get("*"))
        with suppress(OSError):
            if callable(route):
                route(self)
            else:
                self.reply(route, 404 if route is None else 200)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = answer  # noqa: N815

    def reply(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)

    def log_message(self, *_):
        pass


def redirect(url, status=302):
    return lambda handler: handler.reply({}, status, Location=url)


@contextmanager
def running_service(tls=None):
    with Service(tls) as service:
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            service.closing.set()
            service.shutdown()


@contextmanager
def secure_service(folder):
    """Its `cluster` holds the fields with which a kubeconfig leads to it."""
    pair, tls = folder / "service.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    pair.write_text("".join(self_signed("service")))
    tls.load_cert_chain(pair)
    with running_service(tls) as service:
        service.cluster = {"server": service.url, "certificate-authority": str(pair)}
        yield service
