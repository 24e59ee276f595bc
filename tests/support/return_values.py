"""Copies the shared return values into the modules: python -m tests.support.return_values

Ansible reads RETURN without running the module, and the oldest release that we support has no fragments for it. So a
module's RETURN has the line MARK, and each value that it names below that line gets its text from return_values.yml.
"""

import re
from pathlib import Path

from tests.support.builders import ROOT

MARK = "# `make docs` writes the rest.\n"

_SOURCE = Path(__file__).with_suffix(".yml").read_text()
_ENTRIES = {entry[1]: entry[0] for entry in re.finditer(r"^(\w+):\n(?:  .*\n)+", _SOURCE, re.MULTILINE)}
_SHARED_PART = re.compile(rf'(?<={re.escape(MARK)}).*?(?=""")', re.DOTALL)


def modules():
    """The text that each module should have, by its path."""

    def written(part):
        return "".join(_ENTRIES[name] for name in re.findall(r"^(\w+):", part[0], re.MULTILINE))

    return {file: _SHARED_PART.sub(written, file.read_text()) for file in ROOT.glob("plugins/modules/*.py")}


if __name__ == "__main__":
    for file, text in modules().items():
        file.write_text(text)
