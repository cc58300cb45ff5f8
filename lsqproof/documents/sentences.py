"""Put a document's words and formulas together as sentences, paragraphs and sections."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from lsqproof.documents.extraction.directives import Directive
from lsqproof.documents.extraction.formulas import Formula
from lsqproof.documents.extraction.prose import Prose
from lsqproof.documents.extraction.rows import chains
from lsqproof.documents.extraction.scanning import Item, Scanner
from lsqproof.documents.parsing import Row, read_section
from lsqproof.documents.report import INTERNAL_ERROR
from lsqproof.documents.sources import Place, Source
from lsqproof.notation.context import Context
from lsqproof.notation.customs import customary
from lsqproof.notation.vocabulary import COMPLEX_FIELD
from lsqproof.semantics.cues import SLOT, Cue, cues_in, language_of, strange_words
from lsqproof.semantics.descriptions import phrase
from lsqproof.semantics.discourse import Line, Sentence, Slot
from lsqproof.semantics.names import unread

UNREAD_GIVEN = "this given"
_END = re.compile(
    r"(?<!\b[a-zа-я])(?<!\b(?:eq|cf|vs))(?<!\bbzw)[.!?](?=\s|$)|[。！？．]|\n[ \t]*\n\s*"
)
_CLOSED = re.compile(r"[.。][\s,;\\]*(?:\\(?:end|label|tag)\*?\{[^{}]*\}\s*)*(?:\$+|\\[\])])?\s*$")
_SEQUEL = re.compile(
    r"\s*[,，时時\u3040-\u309f이가을를은는일라로]"
)  # of a sentence, after a display
# What some formulas say in words or in signs that are not read.
_WRITTEN = {
    "independent": re.compile(r"(?i)(?<![a-z])(?:i\.? ?i\.? ?d|ind(?:ep\w*)?|NID)(?![a-z])"),
    "complex": COMPLEX_FIELD,
}


@dataclass
class _Draft:
    place: Place
    paragraph: int
    heading: int = 0
    directive: str = ""
    text: str = ""
    formulas: list[Formula] = field(default_factory=list)


def sentences_of(items: Sequence[Item], given: Sequence[str]) -> tuple[list[Sentence], list[Row]]:
    """Also the rows of the formulas, in order; those of givens only if they are unread."""
    options = [
        Directive(Place(Source("--given", text, "latex"), 0, len(text)), "given", text)
        for text in given
    ]
    drafts = list(_drafts([*options, *_with_prose(items)]))
    cut = chains(formula for draft in drafts if not draft.directive for formula in draft.formulas)
    cut += (chain for draft in drafts if draft.directive for chain in chains(draft.formulas))
    of_formula = {k: list(group) for k, group in groupby(cut, lambda chain: id(chain.formula))}
    sections: list[list[_Draft]] = [[]]
    for draft in drafts:
        # A heading starts a section, and shares it with a heading right under it.
        if (
            draft.heading and any(d.formulas or not d.heading for d in sections[-1])
        ) or draft.directive == "reset":
            sections.append([])
        sections[-1].append(draft)
    sentences: list[Sentence] = []
    rows: list[Row] = []
    context: Context | None = None
    language, seen = "en", Counter[Line]()
    for number, section in enumerate(sections):
        own = [
            chain
            for draft in section
            for f in draft.formulas
            for chain in of_formula.get(id(f), ())
        ]
        found, context = read_section(
            own, None if section and section[0].directive == "reset" else context
        )
        found = [_told_apart(row, seen) for row in found]
        givens = {id(formula): d.place for d in section if d.directive for formula in d.formulas}
        for row in found:
            if (place := givens.get(id(row.chain.formula))) is None:
                rows.append(row)
            elif row.fault and row.fault.startswith(INTERNAL_ERROR):
                rows.append(replace(row, place=place))
            elif not row.line.facts and (
                row.fault or not all(row.line.sides) or any(map(unread, row.line.trees))
            ):
                rows.append(replace(row, place=place, fault=UNREAD_GIVEN))
        held = {k: list(group) for k, group in groupby(found, lambda row: id(row.chain.formula))}
        for _, group in groupby(section, lambda draft: draft.paragraph):
            paragraph = list(group)
            language = language_of(" ".join(draft.text for draft in paragraph), language)
            sentences += (_sentence(draft, number, language, held) for draft in paragraph)
    return sentences, rows


def _told_apart(row: Row, seen: Counter[Line]) -> Row:
    twins = seen[row.line]
    seen[row.line] += 1
    return replace(row, line=replace(row.line, twins=twins)) if twins else row


def _sentence(draft: _Draft, section: int, language: str, held: dict[int, list[Row]]) -> Sentence:
    text = " ".join(draft.text.split())
    language = "en" if draft.directive else language
    cues, slots = list(cues_in(text, language)), []
    for found, formula in zip(re.finditer(SLOT, text), draft.formulas, strict=True):
        rows = held.get(id(formula), [])
        slots.append(Slot(found.start(), tuple(row.line for row in rows)))
        written = "".join(formula.texts)
        cues += (
            Cue("noise", name, *found.span(), m[0])
            for name, sign in _WRITTEN.items()
            if (m := sign.search(written))
        )
    cues = sorted((cue for cue in cues if not _only_counts(cue, slots)), key=lambda cue: cue.start)
    return Sentence(
        text,
        str(draft.place),
        tuple(cues),
        tuple(slots),
        draft.paragraph,
        section,
        draft.heading,
        directive=draft.directive,
        origin=(draft.place.source.path, draft.place.source.cell, draft.place.start),
        strange=()
        if draft.directive or text.startswith("|")
        else strange_words(text, language, tuple(cues)),
    )


def _only_counts(cue: Cue, slots: list[Slot]) -> bool:
    """“For every i” says nothing of the data."""
    after = [slot for slot in slots if cue.name == "general" and 0 <= slot.at - cue.end <= 1]
    heads = [tree for slot in after for line in slot.lines[:1] for tree in line.trees[:1]]
    return bool(after) and all(customary(name, "counter") for tree in heads for name in tree.names)


def _drafts(items: Sequence[Item]) -> Iterator[_Draft]:
    """A display belongs to the sentence that it interrupts, whatever blank lines surround it."""
    draft: _Draft | None = None
    paragraph, shown, broken = 0, False, False  # whether a display, or a blank line, came last
    for item in items:
        if isinstance(item, Directive) or (isinstance(item, Prose) and item.heading):
            if isinstance(item, Directive) and item.name == "ignore":
                continue
            if draft:
                yield draft
            draft, shown, broken = None, False, isinstance(item, Prose)
            paragraph += broken
            if isinstance(item, Prose):
                yield _Draft(item.place, paragraph, item.heading, text=item.text.replace(SLOT, " "))
                broken = False
            else:
                yield _directed(item, paragraph)
        elif isinstance(item, Formula):
            if broken and not item.display:
                if draft:
                    yield draft
                draft, paragraph = None, paragraph + 1
            draft = draft or _Draft(item.place, paragraph)
            draft.text += f" {SLOT}" if item.display else SLOT
            draft.formulas.append(item)
            shown, broken = item.display, False
            if _CLOSED.search(item.place.text[-80:]):
                yield draft
                draft = None
        else:
            broken |= item.paragraph
            for start, words, end in _pieces(item.text.replace(SLOT, " ")):
                if letter := re.search(r"[^\W\d_]", words):
                    continues = shown and (letter[0].islower() or bool(_SEQUEL.match(words)))
                    if (broken or shown) and not continues:
                        if draft:
                            yield draft
                        draft, paragraph = None, paragraph + broken
                    at = item.place.start + start + letter.start()
                    draft = draft or _Draft(replace(item.place, start=at, end=at + 1), paragraph)
                    shown = broken = False
                if draft:
                    draft.text += words
                broken |= end.startswith("\n")
                if draft and end and not end.startswith("\n"):
                    yield draft
                    draft = None
    if draft:
        yield draft


def _with_prose(items: Sequence[Item]) -> Iterator[Item]:
    """Each formula with the words since the last one, which tell whether it continues that."""
    words = ""
    for item in items:
        if isinstance(item, Formula):
            item, words = replace(item, prose=words), ""
        elif isinstance(item, Prose):
            words += item.text
        yield item


def _directed(directive: Directive, paragraph: int) -> _Draft:
    """A given is a formula, or a name and a phrase."""
    draft = _Draft(directive.place, paragraph, directive=directive.name)
    if directive.name == "given":
        formula, words = phrase(directive.argument) or (directive.argument.replace("$", ""), "")
        place = directive.place
        # As many lines lie above it as above the comment, so that it is cited by that line.
        source = Source(
            place.source.path,
            "\n" * (place.line - 1) + f"\\({formula}\\)",
            "latex",
            place.source.cell,
        )
        draft.formulas = [item for item in Scanner().items(source) if isinstance(item, Formula)][:1]
        draft.text = f"{SLOT * len(draft.formulas)} {words}"
    return draft


def _pieces(text: str) -> Iterator[tuple[int, str, str]]:
    """Each run of words with its offset, and the full stop or blank line that ends it."""
    start = 0
    for end in _END.finditer(text):
        yield start, text[start : end.start()], end[0]
        start = end.end()
    yield start, text[start:], ""
