"""Builds the collection, and has galaxy-importer and antsibull-docs check it: python -m tests.support.publishing BIN"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.builders import ROOT


def main(programs):
    with tempfile.TemporaryDirectory() as folder:
        installed = Path(folder, "installed")
        environment = os.environ | {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "ANSIBLE_COLLECTIONS_PATH": str(installed),
        }

        def run(*command):
            output = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            done = subprocess.run(command, cwd=folder, env=environment, **output)
            # The importer's warnings do not change its exit code.
            if done.returncode or re.search("^(WARNING|ERROR)", done.stdout, re.MULTILINE):
                sys.exit(done.stdout)

        run("ansible-galaxy", "collection", "build", ROOT)
        [tarball] = Path(folder).glob("*.tar.gz")
        run("python", "-m", "galaxy_importer.main", tarball)
        run("ansible-galaxy", "collection", "install", "--no-deps", tarball)
        run("antsibull-docs", "lint-collection-docs", "--plugin-docs", installed / "ansible_collections/bulwark/k8s")
    print("galaxy-importer and antsibull-docs accept the collection.")


if __name__ == "__main__":
    main(*sys.argv[1:])
