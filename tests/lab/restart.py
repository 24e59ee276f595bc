"""Kills a lab's API server and starts it again, on the same port and data."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

from tests.lab.cluster import running_lab


@contextmanager
def restartable_lab(flags=()):
    """Yields a lab, and a function that restarts its API server once. That returns before the new one listens."""
    with running_lab(flags=flags) as lab, ExitStack() as stack:
        _, server = lab.pids
        command = subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", str(server)], text=True).split()

        def restart():
            os.kill(server, signal.SIGKILL)
            _wait_until_closed(urlsplit(lab.url).port)
            successor = subprocess.Popen(command, cwd=lab.folder, env=lab.env, stderr=subprocess.DEVNULL)
            stack.enter_context(successor)
            stack.callback(successor.kill)

        yield lab, restart


def _wait_until_closed(port):
    with suppress(ConnectionError):
        while True:
            socket.create_connection(("127.0.0.1", port)).close()
            time.sleep(0.05)
    time.sleep(0.2)  # Its other sockets close in the same moment, in no fixed order.
