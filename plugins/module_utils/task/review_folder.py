"""Writes a server config's files for people to review, with their credentials hidden."""

from __future__ import annotations

from pathlib import Path

from ..core.data import Object
from ..core.errors import BulwarkError, InputError
from ..openshift.server.masking import masked_file
from ..openshift.server.side_files import RENDERED_FILES
from .files import replace_file


def write_for_review(files: dict[str, str], folder: Path, options: Object) -> None:
    originals = [options["directory"], options["config_path"] and Path(options["root"], options["config_path"]).parent]
    if folder.resolve() in [Path(original).resolve() for original in originals if original]:
        raise InputError("review_dir: the copies would replace the real files; choose a folder of its own")
    for name, text in files.items():
        replace_file(folder / name, masked_file(name, text))
    try:
        for name in {*RENDERED_FILES} - {*files}:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise BulwarkError(f"review_dir: cannot remove {error.filename}: {error.strerror}") from None
