"""Finds the lab's programs on PATH, or installs them into the checkout from conda-forge."""

import asyncio
import fcntl
import os
import shutil
import sys
from pathlib import Path

PROGRAMS = ("etcd", "kube-apiserver", "kubectl")
KUBERNETES = os.environ.get("BULWARK_LAB_KUBERNETES", "1.34")

_PREFIX = Path(__file__).resolve().parents[2] / ".dev" / f"lab-{KUBERNETES}"
_PACKAGES = ["etcd", f"kubernetes-server {KUBERNETES}.*", f"kubernetes-client {KUBERNETES}.*"]


class LabError(Exception):
    pass


def search_path():
    """A value for PATH that holds all the programs."""
    if all(shutil.which(program) for program in PROGRAMS):
        return os.environ["PATH"]
    _PREFIX.mkdir(parents=True, exist_ok=True)
    with (_PREFIX / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (_PREFIX / "installed").exists():
            _install()
            (_PREFIX / "installed").touch()
    return f"{_PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}"


def _install():
    print(f"Installing etcd and Kubernetes {KUBERNETES} from conda-forge", file=sys.stderr)
    try:
        asyncio.run(_solve_and_install())
    except Exception as error:  # rattler's errors share no base class.
        raise LabError(
            f"The lab needs {', '.join(PROGRAMS)}, and they could not be installed for this platform: {error}\n"
            "Put them on PATH, or run `make plan`, which checks the example fleet without a cluster."
        ) from error


async def _solve_and_install():
    import rattler  # Only a first run needs it.

    records = await rattler.solve(["conda-forge"], _PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=_PREFIX, show_progress=False)
