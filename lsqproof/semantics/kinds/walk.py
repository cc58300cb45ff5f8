"""Go through a text section by section, and note the kinds in force at each line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from lsqproof.notation.names import is_capital
from lsqproof.proof.expressions import ONE, Declaration
from lsqproof.semantics.cues import SLOT
from lsqproof.semantics.descriptions import OF_MATRICES, descriptions
from lsqproof.semantics.discourse import Line, Sentence, Slot
from lsqproof.semantics.kinds.algebra import Kind, Kinds, key, kind_of_size
from lsqproof.semantics.kinds.evidence import read_line
from lsqproof.semantics.kinds.ledger import Ledger
from lsqproof.semantics.values import REMEMBERED, REMEMBERED_SECTIONS, Value

_NOUNS: dict[str, Kind] = {
    **dict.fromkeys(("matrix", "square", "tall", *OF_MATRICES), "matrix"),
    "column": "column",
    "row": "row",
    "scalar": "scalar",
}


def kinds_of(sentences: Sequence[Sentence]) -> dict[Line, Kinds]:
    """For each line, what each name was when last shown; before that, what it turns out to be."""
    found: dict[Line, Kinds] = {}
    known: dict[str, Kind] = {}
    parameters: dict[str, tuple[Kind, ...]] = {}
    sections: dict[int, list[Sentence]] = {}
    for sentence in sentences:
        sections.setdefault(sentence.section, []).append(sentence)
    for section in sections.values():
        own, known, parameters = _of_section(tuple(section), _Carried(known, parameters))
        found |= own
    return found


@dataclass(frozen=True, eq=False)
class _Carried(Value):
    """From one section to the next."""

    known: dict[str, Kind]
    parameters: dict[str, tuple[Kind, ...]]


@lru_cache(maxsize=REMEMBERED_SECTIONS)
def _of_section(
    section: tuple[Sentence, ...], before: _Carried
) -> tuple[dict[Line, Kinds], dict[str, Kind], dict[str, tuple[Kind, ...]]]:
    lines = [line for sentence in section for line in sentence.lines]
    first: dict[str, Kind] = {}
    for _, kinds in _read(section, Ledger(lines, dict(before.known), dict(before.parameters))):
        first |= {name: kinds.known[name] for name in kinds.firm if name not in first}
    known, parameters = before.known | first, dict(before.parameters)
    return dict(_read(section, Ledger(lines, known, parameters))), known, parameters


@lru_cache(maxsize=REMEMBERED)
def kinds_alone(line: Line) -> Kinds:
    """What the line shows with no other beside it."""
    return kinds_of([Sentence(SLOT, line.where, slots=(Slot(0, (line,)),))])[line]


def kinds_beside(line: Line, settled: dict[str, Kind]) -> Kinds:
    """What the line shows of its other names."""
    ledger = Ledger([line], {}, {})
    ledger.hear(settled)
    read_line(ledger, line)
    return ledger.at(line)


def _read(section: Sequence[Sentence], ledger: Ledger) -> Iterator[tuple[Line, Kinds]]:
    for sentence in section:
        if sentence.directive == "reset":
            ledger.clear()
        ledger.hear(_said(sentence))
        for line in sentence.lines:
            read_line(ledger, line)
            yield line, ledger.at(line)


def _said(sentence: Sentence) -> dict[str, Kind]:
    said: dict[str, Kind] = {}
    for found in (found for found in descriptions(sentence) if not found.cue.negated):
        word, noun = found.cue.name, _NOUNS.get(found.cue.name)
        for subject in (s for s in found.subjects if len(s.children) < 2):
            if word == "size":
                said[key(subject)] = kind_of_size(*found.sizes[:2])
            elif word in ("rows", "columns") and found.sizes == (ONE,):
                said[key(subject)] = "row" if word == "rows" else "column"
            elif noun and (noun != "matrix" or is_capital(subject.name)):
                said.setdefault(key(subject), noun)
    for fact in (fact for line in sentence.lines for fact in line.facts):
        if isinstance(fact, Declaration):
            said[fact.name] = kind_of_size(fact.rows, fact.columns)
    return said
