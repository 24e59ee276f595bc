"""Short ways to write Routes and HSTS policies."""

from tests.support.builders import resource

ANNOTATION = "haproxy.router.openshift.io/hsts_header"


def route(header=None, host="shop.example.com", name="shop", namespace="default", termination="edge", **spec):
    metadata = {} if header is None else {"annotations": {ANNOTATION: header}}
    spec |= {"to": {"kind": "Service", "name": "web"}} | ({"host": host} if host else {})
    spec |= {"tls": {"termination": termination}} if termination else {}
    return resource("Route", name, namespace, "route.openshift.io/v1", metadata, spec=spec)


def hsts(*patterns, smallest=None, largest=None, **fields):
    bounds = {"smallestMaxAge": smallest, "largestMaxAge": largest}
    max_age = {name: bound for name, bound in bounds.items() if bound is not None}
    return {"domainPatterns": list(patterns or ["*.example.com"]), "maxAge": max_age, **fields}
