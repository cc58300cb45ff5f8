"""The claims of some documents, as data, as a compiler's messages, and as annotations."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal, get_args
from unicodedata import combining, east_asian_width

from lsqproof.documents.sources import Place
from lsqproof.files import printable

Verdict = Literal["proved", "conditional", "assumed", "undecided", "refuted"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
LONGEST_ROW = 6  # lines
WIDTH = 110  # of a quoted line
_COLOURS = {"proved": 32, "conditional": 36, "assumed": 2, "undecided": 33, "refuted": 31}
_PLACE_KEYS = ("path", "cell", "line", "end_line", "text")
_VERDICT_KEYS = ("verdict", "reason", "conditions", "conventions", "counterexample", "suggestion")
_NOTHING = "Nothing was proved, so this run says nothing for the mathematics."


@dataclass(frozen=True)
class Claim:
    """One relation sign, and the verdict on it."""

    place: Place = field(repr=False)
    verdict: Verdict
    reason: str
    conditions: tuple[str, ...] = ()
    conventions: tuple[str, ...] = ()  # the customary definitions that were used
    counterexample: str | None = None
    suggestion: str | None = None  # an edit with which the row was proved
    focus: Place | None = field(default=None, repr=False)  # the part of the row that is at fault

    @property
    def path(self) -> str:
        return self.place.source.path

    @property
    def cell(self) -> int | None:
        return self.place.source.cell

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def end_line(self) -> int:
        return min(self.place.end_line, self.line + LONGEST_ROW - 1)

    @property
    def text(self) -> str:
        return self.place.text

    @property
    def location(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.path}{cell}:{self.line}"

    def as_dict(self) -> dict[str, Any]:
        found = {key: getattr(self, key) for key in (*_PLACE_KEYS, *_VERDICT_KEYS)}
        return {key: value for key, value in found.items() if key != "cell" or value is not None}

    def details(self) -> Iterator[tuple[str, str]]:
        if self.counterexample:
            yield "counterexample", self.counterexample
        if assumed := (*self.conventions, *self.conditions):
            yield "assuming", "; ".join(assumed)
        if self.suggestion:
            yield "fix, proved", self.suggestion

    def message(self, colour: bool = False) -> str:
        def painted(text: str) -> str:
            return f"\x1b[1;{_COLOURS[self.verdict]}m{text}\x1b[0m" if colour else text

        lines = [f"{printable(self.location)}: {painted(self.verdict)}: {printable(self.reason)}"]
        margin = len(str(self.end_line)) + 2
        for number, quoted, marks in _quoted(self.focus or self.place):
            lines += [f"{number:>{margin}} | {quoted}", f"{'':>{margin}} | {painted(marks)}"]
        lines += [f"{'':>{margin}} = {name}: {printable(text)}" for name, text in self.details()]
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.message()


def _columns(text: str) -> int:
    return sum(0 if combining(c) else 1 + (east_asian_width(c) in "WF") for c in text)


def _quoted(place: Place) -> Iterator[tuple[int, str, str]]:
    """The lines of a place, each with the marks that underline it."""
    source = place.source
    for number in range(place.line, min(place.end_line + 1, place.line + LONGEST_ROW)):
        first, last = source.bounds(number)
        start, end = max(first, place.start), min(last, place.end)
        shown = max(first, start - 30) if last - first > WIDTH else first
        stop = min(last, max(shown + WIDTH, min(end, start + 4 * WIDTH)))
        before, marked, after = (
            printable(source.text[a:b].replace("\t", " "))
            for a, b in ((shown, start), (start, min(end, stop)), (min(end, stop), stop))
        )
        before = "…" * (shown > first) + before + marked[: len(marked) - len(marked.lstrip())]
        if marked := marked.lstrip():
            quoted = before + marked + after + "…" * (stop < last)
            yield number, quoted.rstrip(), " " * _columns(before) + "^" * _columns(marked.rstrip())


@dataclass
class Report:
    claims: list[Claim] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # files that could not be read
    notes: list[str] = field(default_factory=list)  # parts of files that were not read
    files: int = 0

    @property
    def findings(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.verdict == "refuted"]

    @property
    def counts(self) -> dict[str, int]:
        return {verdict: sum(c.verdict == verdict for c in self.claims) for verdict in VERDICTS}

    def failed(self, strict: bool = False) -> bool:
        return bool(self.findings or self.errors or (strict and self.counts["undecided"]))

    def as_dict(self) -> dict[str, Any]:
        claims = [claim.as_dict() for claim in self.claims]
        return {"claims": claims, "counts": self.counts, "errors": self.errors, "notes": self.notes}

    def summary(self) -> str:
        counts = self.counts
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)
        unread = f"; {_counted(len(self.errors), 'file')} not read" if self.errors else ""
        scope = f"{_counted(len(self.claims), 'relation')} in {_counted(self.files, 'file')}"
        line = f"{scope}: {tally}{unread}."
        return line if counts["proved"] else f"{_NOTHING}\n{line}"

    def text(self, show: Collection[str] = ("refuted",), colour: bool = False) -> str:
        parts = [claim.message(colour) for claim in self.claims if claim.verdict in show]
        parts += [printable(f"error: {error}") for error in self.errors]
        parts += [printable(f"note: {note}") for note in self.notes]
        conventions: dict[str, dict[str, None]] = {}
        for claim in self.claims:
            if claim.conventions:
                conventions.setdefault(claim.path, {}).update(dict.fromkeys(claim.conventions))
        for path, used in conventions.items():
            parts.append(printable("\n  ".join([f"{path}: names read by convention:", *used])))
        return "\n\n".join([*parts, self.summary()])

    def annotations(self, show: Collection[str] = ("refuted",), strict: bool = False) -> str:
        """Workflow commands, which GitHub Actions shows beside the lines."""
        levels = {"refuted": "error", "undecided": "error" if strict else "warning"}
        lines = [f"::error::{_escaped(error)}" for error in self.errors]
        for claim in (claim for claim in self.claims if claim.verdict in show):
            where = f"file={_escaped(claim.path, ':,')}"
            if claim.cell is None:
                where += f",line={claim.line},endLine={claim.end_line}"
            body = [claim.reason, *(f"{name}: {text}" for name, text in claim.details())]
            body = [claim.location, *body] if claim.cell else body
            message = _escaped("\n".join(body))
            level = levels.get(claim.verdict, "notice")
            lines.append(f"::{level} {where},title=lsqproof {claim.verdict}::{message}")
        return "\n".join([*lines, self.summary()])

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.text())}</pre>"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _escaped(text: str, more: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in "%\r\n" + more else c for c in text)
