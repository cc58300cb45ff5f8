"""Take one document through the stages, from its words and formulas to a verdict on each sign."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from lsqproof.cache import digest, remembered
from lsqproof.documents.chapters import formulas_in, parts_of
from lsqproof.documents.examples.walk import number_claims
from lsqproof.documents.extraction.formulas import Formula
from lsqproof.documents.extraction.scanning import Item
from lsqproof.documents.parsing import Row
from lsqproof.documents.report import INTERNAL_ERROR, Claim, internal_error
from lsqproof.documents.rules.catalogue import OF_ANY_SUBJECT, RULES
from lsqproof.documents.rules.findings import Finding
from lsqproof.documents.scheduling import share
from lsqproof.documents.sentences import sentences_of
from lsqproof.documents.sharing import judged
from lsqproof.semantics.binding.walk import bind
from lsqproof.semantics.scope import Sign


def claims_of(items: Sequence[Item], given: Sequence[str], jobs: int = 1) -> list[Claim]:
    parts, found = list(parts_of(items)), dict[int, list[Claim] | None]()
    calls = [partial(_remembered, part, given) for part in parts]
    share(calls, [*map(formulas_in, parts)], jobs, found.__setitem__)
    claims: list[Claim] = []
    for k, call in enumerate(calls):
        own = found[k]
        claims += call(1) if own is None else own  # its process was killed
    # A given that was not read is reported by every part.
    return list(dict.fromkeys(claims)) if parts[1:] else claims


def _remembered(items: Sequence[Item], given: Sequence[str], jobs: int) -> list[Claim]:
    return remembered(
        lambda: digest(_content(items), *given),
        lambda: _claims_of(items, given, jobs),
        keep=lambda claims: not any(claim.crashed for claim in claims),
    )


def _content(items: Sequence[Item]) -> bytes:
    """The items follow from their sources and the macros, in which fixes are also spelled."""
    sources = {id(item.place.source): item.place.source for item in items}.values()
    formulas = [item for item in items if isinstance(item, Formula)]
    macros = {id(formula.macros): formula.macros for formula in formulas}.values()
    return digest(
        [(source.path, source.cell, source.syntax, source.text) for source in sources],
        [(item.place.start, item.place.end) for item in items],
        ["\0".join(formula.texts) for formula in formulas],
        [*map(dict, macros)],
    )


def _claims_of(items: Sequence[Item], given: Sequence[str], jobs: int) -> list[Claim]:
    sentences, rows = sentences_of(items, given)
    if not rows:
        return []
    places = {row.line: row for row in rows}
    document = [(bound, places[bound.line]) for bound in bind(sentences) if bound.line in places]
    findings: dict[Row, list[Finding]] = {row: [] for row in rows}
    asserted = [(bound, row) for bound, row in document if not bound.wording.disowned]
    topical = [(bound, row) for bound, row in asserted if not bound.wording.foreign]
    faults: list[Claim] = []
    for rule in RULES:
        with _surviving(rule.__name__, rows[0], faults):
            for finding in rule(asserted if rule in OF_ANY_SUBJECT else topical):
                findings[finding.row].append(finding)
    numbers: dict[Sign, Claim] = {}
    with _surviving("worked_examples", rows[0], faults):
        numbers = number_claims(items, sentences, document)
    claims = judged([(bound, row, findings[row]) for bound, row in document], numbers, jobs)
    found = {row: own for (_, row), own in zip(document, claims, strict=True)}
    found |= {row: [_unread(row, row.fault)] for row in rows if row.fault}
    return [*faults, *(claim for row in rows for claim in found[row])]


@contextmanager
def _surviving(rule: str, first: Row, faults: list[Claim]) -> Iterator[None]:
    """One rule never stops the rest. Its failure has no place, and is listed at the first row."""
    try:
        yield
    except Exception as error:
        reason = f"{internal_error(error)}, in a rule over the whole document"
        faults.append(Claim(first.place, "undecided", reason, rule=rule))


def _unread(row: Row, fault: str) -> Claim:
    reason = fault if fault.startswith(INTERNAL_ERROR) else f"not read: {fault}"
    return Claim(row.place, "undecided", reason)
