"""Users' bytes in, whole files out, and users' text kept harmless on a terminal."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from lsqproof.errors import InputError

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot drive a terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def refuse_overwriting(path: Path, inputs: Iterable[str | Path]) -> None:
    for source in inputs:
        if path.is_file() and os.path.exists(source) and path.samefile(source):
            raise InputError(f"{path} is an input of this command; choose another output file")


def write_whole(path: Path, content: str | bytes, inputs: Iterable[str | Path] = ()) -> None:
    """Replace the file whole or not at all, and never one of `inputs`."""
    refuse_overwriting(path, inputs)
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
            path.write_bytes(data)
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lsqproof-") as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
