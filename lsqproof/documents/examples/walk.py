"""Walk through a document's worked examples, and judge the numbers in each."""

import re
from collections.abc import Sequence
from itertools import groupby

from lsqproof.documents.examples.figures import terms_in
from lsqproof.documents.examples.listings import DOTS, points_in, runs_in
from lsqproof.documents.examples.questions import Questions
from lsqproof.documents.examples.tables import Tables
from lsqproof.documents.examples.verdicts import Recount
from lsqproof.documents.examples.worksheet import Worksheet
from lsqproof.documents.extraction.scanning import Item
from lsqproof.documents.parsing import Row
from lsqproof.documents.report import FINDINGS, Claim, internal_error
from lsqproof.semantics.binding.roles import Bound
from lsqproof.semantics.cues import LONGEST_SENTENCE, SLOT, example_words
from lsqproof.semantics.discourse import Line, Sentence
from lsqproof.semantics.scope import Sign

_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,|\{,\})\d{3}(?!\d)")
_DECIMAL_COMMA = re.compile(r"\d\{,\}(?:\d\d?|\d{4,})(?!\d)|= *-?(?:0,\d+|\d+,\d\d?)(?![\d,])")
_GIVEN = "numbers that are given"


def number_claims(
    items: Sequence[Item], sentences: Sequence[Sentence], document: Sequence[tuple[Bound, Row]]
) -> dict[Sign, Claim]:
    """The verdict on each sign that gives numbers which can be checked, or that gives data."""
    lines = {bound.line: (bound, row) for bound, row in document}
    tables, found = Tables(items), dict[Sign, Claim]()
    example, section, slips = Worksheet(), -1, list[Claim]()
    decimal_commas = any(_DECIMAL_COMMA.search(row.place.text) for _, row in document)
    for sentence in sentences:
        for table in tables.ending_before(sentence.origin):
            example.bind(table)
        if sentence.section != section or "opening" in example_words(sentence.text):
            example, section, slips = Worksheet(), sentence.section, []
        example.enter(sentence)
        own = [lines[line] for line in sentence.lines if line in lines]
        listing = _listed(example, sentence, [row for _, row in own])
        for bound, row in own:
            for table in tables.starting_before(row.place):
                example.bind(table)
            signs = {(row.line, k): link for k, link in enumerate(row.links)}
            if row.line in listing:
                found |= {sign: Claim(link, "assumed", _GIVEN) for sign, link in signs.items()}
                continue
            if not decimal_commas and _has_thousands(row):
                example.forget()
                reason = "a comma here may part thousands"
                numeric = (
                    k for k, side in enumerate(row.line.sides[1:]) if side and not side[0].names
                )
                found |= {(row.line, k): Claim(row.links[k], "undecided", reason) for k in numeric}
                continue
            try:
                for k, question in Questions(example, bound):
                    recount = question and Recount(bound, row, k, question, found, slips)
                    claim = recount.claim() if recount else Claim(row.links[k], "assumed", _GIVEN)
                    found[row.line, k] = claim
                    slips += [claim] * (claim.verdict in FINDINGS)
            except Exception as error:  # one formula never stops the rest
                reason = internal_error(error)
                found |= {sign: Claim(link, "undecided", reason) for sign, link in signs.items()}
    return found


def _has_thousands(row: Row) -> bool:
    """Whether `1,200` was read as a decimal."""
    grouped = (re.sub(r"\{?,\}?", ".", found) for found in _GROUPED.findall(row.place.text))
    return not set(row.line.decimals).isdisjoint(grouped)


def _listed(example: Worksheet, sentence: Sentence, rows: Sequence[Row]) -> set[Line]:
    """Bind the data that the sentence lists, and give the lines that do so."""
    used: set[Line] = set()
    written: dict[Line, str] = {}
    for _, group in groupby(rows, lambda row: id(row.chain.formula)):
        own = list(group)
        text = written[own[0].line] = own[0].chain.formula.spelled
        for table in runs_in(text[: 4 * LONGEST_SENTENCE], own[0].line.where):
            example.bind(table)
            heads = ((row.line, row.line.tree(0)) for row in own if row.line.signs)
            used |= {line for line, head in heads if head and head.names & {*table.heads}}
    texts = (written.get(slot.lines[0], "") if slot.lines else "" for slot in sentence.slots)
    whole = re.sub(SLOT, lambda _: f" {next(texts, '')} ", sentence.text)
    if points := points_in(whole[: 4 * LONGEST_SENTENCE], sentence.where):
        example.bind(points)
        pairs = ((row.line, row.line.tree(1)) for row in rows if row.line.signs == ("=",))
        used |= {line for line, pair in pairs if pair and len(terms_in(pair) or ()) == 2}
    rest = [row.line for row in rows if row.line not in used]
    return used | {*example.listed(rest, bool(DOTS.search(whole)))}
