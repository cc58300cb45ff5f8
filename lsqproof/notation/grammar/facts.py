"""Declarations, distributions and ranges."""

import re

from lsqproof.notation.grammar.cursor import Range
from lsqproof.notation.grammar.functions import NORMAL, require_fixed
from lsqproof.notation.grammar.limits import read_range
from lsqproof.notation.grammar.matrices import dimensions
from lsqproof.notation.grammar.reader import Reader
from lsqproof.notation.grammar.scripts import read_scripts
from lsqproof.notation.tokens import ReadError
from lsqproof.notation.vocabulary import words
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Declaration,
    Entry,
    Expr,
    Given,
    Noise,
    Relation,
    Sign,
    Symbol,
)

Ranges = list[tuple[str, Expr, Expr]]

_REALS = words(r"\mathbb{R} R \Re \mathds{R}")
_SIGNED: dict[str, Sign] = {"++": ">", ">0": ">", r"\ge0": ">=", "+": ">="}
_ORDERS: dict[str, Sign] = {">": ">", ">=": ">=", "<": "<", "<=": "<=", "!=": "!="}
_QUANTIFIER = re.compile(r"\\forall|(for|for all|for each|for every|for any|all|each|every|any) ?")
_INDEPENDENT = re.compile(r"(\\mathrm\{)?(i\.? ?i\.? ?d\.?|IID|ind(ep(endent(ly)?)?)?\.?)[} ]?")


def stated(reader: Reader, sides: list[Range], signs: list[str]) -> tuple[Given, ...] | None:
    """What the last link says of the first side, or None if it is an ordinary relation."""
    reader.bound, reader.implied, reader.depth = (), None, 0
    if signs[-1:] == ["in"] and set(signs[:-1]) <= {"=", ":="}:
        subjects = reader.split(sides[0], (",",))
        return tuple(fact for part in subjects for fact in _member(reader, part, sides[-1]))
    if signs[-1:] == ["sim"] and set(signs[:-1]) <= {"=", ":="}:
        return tuple(_distributed(reader, sides[0], sides[-1]))
    if len(signs) == 1 and signs[0] in _ORDERS and reader.find(sides[0], (",",)):
        bound = reader.read(sides[1])
        subjects = reader.split(sides[0], (",",))
        return tuple(Relation(reader.read(part), _ORDERS[signs[0]], bound) for part in subjects)
    return None


def _name(reader: Reader, part: Range) -> Symbol | Entry:
    node = reader.read(part)
    if not isinstance(node, Symbol | Entry):
        reader.fail("only a name can be declared", part)
    return node


def _member(reader: Reader, subject: Range, part: Range) -> list[Given]:
    texts = reader.spelled(part)
    ends = reader.split((part[0] + 1, part[1] - 1), (",",)) if len(texts) > 4 else []
    if len(ends) == 2 and texts[0] in "([" and texts[-1] in ")]":
        node = reader.read(subject)
        signs: list[Sign] = [">" if texts[0] == "(" else ">=", "<" if texts[-1] == ")" else "<="]
        return [
            Relation(node, sign, reader.read(end))
            for sign, end in zip(signs, ends, strict=True)
            if r"\infty" not in reader.spelled(end)
        ]
    if texts[:1] == [r"\mathbb{N}"] and all(map(reader.context.is_index, reader.spelled(subject))):
        return []
    if not texts or texts[0] not in _REALS:
        reader.fail("only membership of the reals, of an interval or of R^{n × m} is read", part)
    scripts = reader.within((part[0] + 1, part[1]), lambda: read_scripts(reader))
    marks = [part for part in (scripts.below, *scripts.above) if part]
    facts: list[Given] = []
    name = _name(reader, subject)
    if len(marks) == 1 and (sign := _SIGNED.get("".join(reader.spelled(marks[0])))):
        return [Relation(name, sign, ZERO)]
    if scripts.below:
        reader.fail("this set was not read", part)
    if scripts.above:
        rows, columns = [*dimensions(reader, scripts.above[0]), ONE][:2]
        if isinstance(name, Entry):
            reader.fail("a sequence of vectors cannot be declared", subject)
        facts.append(Declaration(name.name, rows, columns))
    return facts


def _distributed(reader: Reader, subject: Range, part: Range) -> list[Given]:
    start, end = part
    while start < end and _INDEPENDENT.fullmatch(reader.texts[start]):
        start += 1
    while start < end and (
        reader.texts[end - 1] in (",", r"\quad") or _INDEPENDENT.fullmatch(reader.texts[end - 1])
    ):
        end -= 1
    opening = next(iter(reader.find((start, end), ("(", "["))), end)
    family = reader.spelled((start, opening))
    moments = reader.split((opening + 1, end - 1), (",",)) if opening < end else []
    known = not family or (family[0] in NORMAL and family[1:2] in ([], ["_"]))
    known = known or "".join(family) in ("NID", "WN", r"\mathrm{WN}")
    if not known or len(moments) != 2 or reader.partner.get(opening) != end - 1:
        reader.fail("only N(mean, variance) and (mean, variance) are read", part)
    if bars := reader.find(subject, ("|", r"\mid")):
        require_fixed(reader, (bars[0] + 1, subject[1]))
        subject = subject[0], bars[0]
    mean, variance = map(reader.read, moments)
    normal = bool(family) and "W" not in "".join(family)
    if reader.find(subject, (r"\dots",)):
        listed = _name(reader, reader.split(subject, (",",))[0])
        return [Noise(Entry(listed.name, (Symbol("i"),)), mean, variance, normal)]
    return [Noise(_name(reader, subject), mean, variance, normal)]


def _quantified(reader: Reader, part: Range) -> Ranges | None:
    """`i = 1, \\dots, n`, `1 \\le i \\le n` or `\\forall i`; None if `part` is none of these."""
    start, end = part
    while start < end and _QUANTIFIER.fullmatch(reader.texts[start]):
        start += 1
    texts = reader.spelled((start, end))
    count = next((k for k, text in enumerate(texts) if text in ("=", r"\in")), len(texts))
    letters = [text for text in texts[:count] if text != ","]
    named = all(t.kind == "letter" or t.text == "," for t in reader.tokens[start : start + count])
    listed = named and bool(letters) and texts[:count][1::2] == [","] * (len(letters) - 1)
    try:
        if listed and count == len(texts):
            return [] if start > part[0] else None
        if listed and (ends := read_range(reader, (start + count + 1, end))):
            return [(letter, *ends) for letter in letters]
        if listed and texts[count + 1 :] == [r"\mathbb{R}"] and start > part[0]:
            return []
        if len(texts) == 5 and texts[:2] == ["1", r"\le"] and texts[3] == r"\le":
            is_index = texts[2] in reader.context.counters and part[0] > 0
            return [(texts[2], ONE, reader.read((end - 1, end)))] if is_index else None
    except ReadError:
        pass
    return None


def trailing_range(reader: Reader, part: Range) -> tuple[int, Ranges] | None:
    """Where a closing `, i = 1, \\dots, n` starts, and what it says."""
    end = part[1]
    for at in reversed(list(reader.outside_brackets(part))[-24:]):
        text, before = reader.texts[at], reader.texts[at - 1] if at else ","
        if _QUANTIFIER.fullmatch(before):
            continue
        if text == "(" and before in (",", r"\quad") and reader.partner.get(at) == end - 1:
            found = _quantified(reader, (at + 1, end - 1))
        elif before in (",", ";", r"\quad", r"\\") or _QUANTIFIER.fullmatch(text):
            found = _quantified(reader, (at, end))
            while found and at > 1 and before == "," and reader.texts[at - 2] in "ijkl":
                if at > 2 and reader.texts[at - 3] not in (",", ";", r"\quad", r"\forall"):
                    break
                at -= 2  # `i, j = 1, \dots, n`
                found, before = _quantified(reader, (at, end)), reader.texts[at - 1]
        else:
            continue
        if found is not None:
            return at - (at > 0 and reader.texts[at - 1] == r"\forall"), found
    return None


def leading_quantifier(reader: Reader, part: Range) -> tuple[int, Ranges] | None:
    """Where the formula starts after `\\forall i:`, and what that says."""
    if part[0] < part[1] and _QUANTIFIER.fullmatch(reader.texts[part[0]]):
        for cut in reversed(reader.find(part, (":", ",", r"\quad"))[:8]):
            if (found := _quantified(reader, (part[0], cut))) is not None:
                return cut + 1, found
    return None
