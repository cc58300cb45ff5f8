"""Files and notebook cells as text, and places in that text."""

from __future__ import annotations

import json
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lsqproof.errors import InputError

SUFFIXES = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".rmd", ".qmd", ".myst"), "markdown"),
    **dict.fromkeys((".tex", ".ltx", ".latex", ".rnw"), "latex"),
    **dict.fromkeys((".rst", ".rest"), "rst"),
    ".ipynb": "notebook",
}
LARGEST_TEXT = 10 * 2**20
LARGEST_NOTEBOOK = 100 * 2**20  # most of a notebook is its pictures
_SILENCER = re.compile(r"(?:<!--|%|\{/\*|\.\.) *lsqproof: *ignore\b")
_FOREIGN_FOLDERS = {"node_modules", "site-packages", "__pycache__", "_build", "_site"}


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook."""

    path: str
    text: str
    syntax: str
    cell: int | None = None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    @cached_property
    def silencers(self) -> dict[int, bool]:
        """The lines that have a silencing comment, and whether it stands alone."""
        lines = {self.line_at(found.start()) for found in _SILENCER.finditer(self.text)}
        return {number: bool(_SILENCER.match(self.line(number))) for number in lines}

    def line(self, number: int) -> str:
        return self.text[slice(*self.bounds(number))].strip()

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def bounds(self, line: int) -> tuple[int, int]:
        """The offsets between which a line lies, without its line break."""
        starts = self._line_starts
        return starts[line - 1], starts[line] - 1 if line < len(starts) else len(self.text)


@dataclass(frozen=True)
class Place:
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.line_at(self.start)

    @property
    def end_line(self) -> int:
        return self.source.line_at(max(self.start, self.end - 1))

    @property
    def text(self) -> str:
        return " ".join(self.source.text[self.start : self.end].split())

    def __str__(self) -> str:
        cell = self.source.cell
        return f"line {self.line}" if cell is None else f"cell {cell}, line {self.line}"


def documents_in(path: Path) -> Iterator[Path]:
    """The file itself, or the documents under a folder, less hidden and generated ones."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        yield path
        return
    for folder, children, names in os.walk(path):
        children[:] = sorted(c for c in children if c[0] != "." and c not in _FOREIGN_FOLDERS)
        files = (Path(folder, name) for name in sorted(names) if name[0] != ".")
        yield from (file for file in files if file.suffix.lower() in SUFFIXES and file.is_file())


def syntax_of(path: Path) -> str:
    return SUFFIXES.get(path.suffix.lower(), "markdown")


def read_text(path: Path, syntax: str) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(LARGEST_NOTEBOOK + 1), str(path), syntax)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def decode(data: bytes, path: str, syntax: str) -> str:
    from charset_normalizer import from_bytes

    largest = LARGEST_NOTEBOOK if syntax == "notebook" else LARGEST_TEXT
    if len(data) > largest:
        raise InputError(f"{path}: larger than the limit of {largest // 2**20} MiB")
    # Formulas are so dense in symbols that the default tolerance takes them for noise, and
    # the ranking can put a code page above UTF-8.
    for encodings in (["utf_8"], None):
        match = from_bytes(data, threshold=1.0, cp_isolation=encodings).best()
        if match is not None and "\0" not in str(match):
            return str(match)
    raise InputError(f"{path}: not a text file")


def sources_of(text: str, syntax: str, path: str) -> list[Source]:
    if syntax not in SUFFIXES.values():
        known = ", ".join(sorted(set(SUFFIXES.values())))
        raise InputError(f"unknown syntax {syntax!r}; choose from {known}")
    if syntax != "notebook":
        return [Source(path, _with_plain_lines(text), syntax)]
    try:
        notebook = json.loads(text)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        return [
            Source(path, _with_plain_lines("".join(cell["source"])), "markdown", number)
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "markdown"
        ]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not a notebook: {error.msg}") from error
    except (LookupError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a notebook: it has no list of cells with text") from error


def _with_plain_lines(text: str) -> str:
    return re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
