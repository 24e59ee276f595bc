"""Stands between a module and a lab, to count requests and to fake faults."""

import http.client
import ssl
from urllib.parse import urlsplit


def forward(lab, handler):
    """Answer a request to a test's service with the lab's answer, and give its status."""
    tls = ssl.create_default_context(cafile=lab.ca_file)
    connection = http.client.HTTPSConnection(urlsplit(lab.url).netloc, context=tls)
    connection.request(handler.command, handler.path, handler.body or None, dict(handler.headers))
    response = connection.getresponse()
    handler.reply(response.read(), response.status)
    connection.close()
    return response.status


def through(service, lab):
    """Connection options that reach the lab by way of the service."""
    service.routes.setdefault("*", lambda handler: forward(lab, handler))
    return {"host": service.url, "api_key": lab.tokens["admin"]}
