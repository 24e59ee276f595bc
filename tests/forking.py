"""Runs a module in a process of its own, forked from one that has already paid for the imports."""

import importlib
import multiprocessing
import os
import sys

from tests.builders import ROOT

COLLECTIONS = ROOT / ".dev/collections"
MODULES = "ansible_collections.bulwark.k8s.plugins.modules"

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["kubernetes", "pytest", "xdist", *(f"{MODULES}.{file.stem}" for file in (ROOT / "plugins/modules").glob("*.py"))]
)


def run_forked(name, arguments_file, folder, environment):
    """Gives what the module wrote to its standard output and error."""
    # The server that forks starts at the first call, and finds the collection by this.
    os.environ["PYTHONPATH"] = str(COLLECTIONS)
    outputs = [arguments_file.with_suffix(suffix) for suffix in (".stdout", ".stderr")]
    process = _FORKS.Process(target=_main, args=(name, arguments_file, outputs, folder, environment))
    process.start()
    process.join()
    return [output.read_text() for output in outputs]


def _main(name, arguments_file, outputs, folder, environment):
    for descriptor, output in enumerate(outputs, start=1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = [name, str(arguments_file)]
    importlib.import_module(f"{MODULES}.{name}").main()
