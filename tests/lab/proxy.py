"""Stands between a module and a lab, to count requests and to fake faults."""

import http.client
import select
import socket
import ssl
from contextlib import closing
from urllib.parse import urlsplit


def ask(lab, handler):
    """Put a request to a test's service to the lab, and give the lab's body and status."""
    tls = ssl.create_default_context(cafile=lab.ca_file)
    with closing(http.client.HTTPSConnection(urlsplit(lab.url).netloc, context=tls)) as connection:
        connection.request(handler.command, handler.path, handler.body or None, dict(handler.headers))
        response = connection.getresponse()
        return response.read(), response.status


def forward(lab, handler):
    """Answer a request to a test's service with the lab's answer, and give its status."""
    body, status = ask(lab, handler)
    handler.reply(body, status)
    return status


def through(service, lab):
    """Connection options that reach the lab by way of the service."""
    service.routes.setdefault("*", lambda handler: forward(lab, handler))
    return {"host": service.url, "api_key": lab.tokens["admin"]}


def tunnelling(service, lab):
    """Make the service a CONNECT proxy that leads to the lab, whatever address is asked for. Gives its URL."""

    def tunnel(handler):
        with socket.create_connection(("127.0.0.1", urlsplit(lab.url).port)) as server:
            handler.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other_end = {handler.connection: server, server: handler.connection}
            while True:
                ready = select.select(list(other_end), [], [])[0][0]
                if not (data := ready.recv(2**16)):
                    return
                other_end[ready].sendall(data)

    service.routes["*"] = tunnel
    return service.url
