"""The guide, followed from top to bottom."""

import re
import shlex

from tests.builders import ROOT


def test_every_file_and_command_of_the_guide(run, tmp_path):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/guide.md").read_text(), re.DOTALL | re.MULTILINE)
    assert {language for language, _ in blocks} == {"yaml", "console"}
    for language, text in blocks:
        if language == "yaml":
            file = tmp_path / text.splitlines()[0].removeprefix("# ")
            file.parent.mkdir(exist_ok=True)
            file.write_text(text)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n(.*)", text, re.MULTILINE):
            done = run(*shlex.split(command))
            assert shown in done.stdout, done.stdout + done.stderr
            assert bool(done.returncode) == shown.startswith("FAIL")
