"""Runs Biome, which lints the report page's HTML, CSS and JavaScript: `python -m tests.lab.biome ci`."""

import subprocess
import sys

from tests.lab.binaries import _installed

VERSION = "2.4.10"

if __name__ == "__main__":
    biome = _installed(f"biome-{VERSION}", [f"biome =={VERSION}"]) / "biome"
    sys.exit(subprocess.run([biome, *sys.argv[1:]], check=False).returncode)
