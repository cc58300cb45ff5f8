"""Read a document's chains as statements, each side with its place and its readings."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, product
from typing import Literal

from lsqproof.documents.extraction.atoms import KINDS
from lsqproof.documents.extraction.macros import spelling
from lsqproof.documents.extraction.rows import Chain
from lsqproof.documents.meaning.names import is_running, leaves, names_in
from lsqproof.documents.sources import Place
from lsqproof.notation import reading
from lsqproof.notation.context import Context
from lsqproof.notation.names import stem
from lsqproof.notation.tokens import ReadError
from lsqproof.proof.expressions import (
    ZERO,
    Entry,
    Expr,
    Given,
    Mean,
    Relation,
    Symbol,
)

DEFINING = ("=", ":=", "equiv")
_GROUP = r"(?:\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}|\\[a-zA-Z]+|\w)"
_FONT = r"(?:\\(?:operatorname|mathop|mathrm|text|rm)\s*\*?|[\s{]|\\[,;! ])*"
_WORD = rf"{_FONT}(?P<arg>\\?arg[\s}}]*{_FONT})?\\?(?:minimi[sz]e|min|max)(?![a-z])[\s}}]*"
_EXTREMUM = re.compile(
    rf"(?:^|(?<==))\s*(?:\\arg\s*)?(?P<under>\\underset\s*{_GROUP})?{_WORD}"
    rf"(?:\\limits\s*)?(?:_\s*{_GROUP}\s*\}}?)?"
)
_RANGE = re.compile(
    r"\s*(\\forall\s*)?[ijklnt]\s*(=|\\in)\s*(\\\{\s*)?([01]\s*$|\\overline|1\s*\\[lc]?dots)"
)
# `E(w) = Σ(…)²` is an error function, where `E(y) = …` is an expectation.
_ERROR_FUNCTION = re.compile(r"\s*E\s*(?:\\left\s*)?\(([^()|=]{1,60}?)(?:\\right\s*)?\)\s*=[^=]*\^")
_EQUATION_NUMBER = re.compile(r"\(\\#[\w:.-]+\)")  # bookdown's


@dataclass(frozen=True)
class Side:
    place: Place
    text: str
    readings: tuple[Expr, ...]
    error: str | None = None
    extremum: Literal["min", "argmin"] | None = None  # the readings are of what is minimised

    @property
    def tree(self) -> Expr:
        return self.readings[0]


@dataclass(frozen=True)
class Link:
    left: Side
    sign: str
    right: Side
    place: Place  # of its row

    @property
    def is_read(self) -> bool:
        return bool(self.left.readings and self.right.readings)

    def relations(self) -> list[Relation]:
        """Its readings, the likeliest first; none if the core does not decide such a sign."""
        sign = reading.Link("=" if self.sign == "approx" else self.sign, (0, 0))
        pairs = product(enumerate(self.left.readings), enumerate(self.right.readings))
        ranked = sorted(pairs, key=lambda pair: pair[0][0] + pair[1][0])
        return [found for (_, a), (_, b) in ranked if (found := sign.relation(a, b))]


@dataclass(eq=False)
class Statement:
    chain: Chain
    size: Expr  # of the sample
    bold: set[str]
    sides: list[Side] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    facts: tuple[Given, ...] = ()
    fault: str | None = None

    @property
    def trees(self) -> list[Expr]:
        return [side.tree for side in self.sides if side.readings]

    @cached_property
    def dotted(self) -> bool:
        """Whether a product of two vectors may be an inner product."""
        return any(r"\cdot" in side.text or "·" in side.text for side in self.sides)

    @cached_property
    def place(self) -> Place:
        if not self.chain.tokens:
            return self.chain.formula.place
        return _Text(self.chain).place(0, None)


class _Text:
    """A chain spelled out, and the way back from its characters to the source."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        pieces = [spelling(token) for token in chain.tokens]
        self.starts = [0, *accumulate(map(len, pieces))]
        self.text = _EQUATION_NUMBER.sub(lambda found: " " * len(found[0]), "".join(pieces))
        self.extrema: dict[int, Literal["min", "argmin"]] = {}
        if "min" in self.text or "max" in self.text:
            self.text = _EXTREMUM.sub(self._note_extremum, self.text)

    def _note_extremum(self, found: re.Match[str]) -> str:
        if found[0].count("{") != found[0].count("}"):
            return found[0]
        self.extrema[found.start()] = "argmin" if "arg" in found[0] else "min"
        return " " * len(found[0])

    def place(self, start: int, end: int | None) -> Place:
        first = bisect_right(self.starts, start) - 1
        tokens = self.chain.tokens[first : None if end is None else bisect_left(self.starts, end)]
        tokens = [token for token in tokens if token.text != " "] or self.chain.tokens[-1:]
        source = self.chain.formula.place.source
        return Place(source, min(t.start for t in tokens), max(t.end for t in tokens))


def read_chains(chains: list[Chain]) -> list[Statement]:
    texts = [_Text(chain) for chain in chains]
    context = Context(loose=True)
    for spelled in dict.fromkeys(text.text for text in texts):
        context.survey(spelled)
    return [_statement(text, context) for text in texts if _is_worth_reading(text)]


def _is_worth_reading(text: _Text) -> bool:
    chain = text.chain
    related = any(KINDS.get(token.text) == "relation" for token in chain.tokens)
    told = (
        related or chain.fault or text.extrema or "^" in text.text
    )  # an objective may stand alone
    return bool(told) and not _RANGE.match(text.text)


def _statement(text: _Text, context: Context) -> Statement:
    # Names change their meaning as a document goes on, so the latest use counts.
    local = Context(counters=context.counters.copy())
    local.survey(text.text)
    context.sequences |= local.sequences
    context.functions |= local.functions
    if error := _ERROR_FUNCTION.match(text.text):
        local.survey(f"F({error[1]}) = 0")
        variables = local.functions.get("F", ())
        if variables and set(map(stem, names_in(*variables))) <= {"w", "a", "b", r"\theta"}:
            context.functions["E"] = variables
    if local.sized:
        context.size = local.size
    statement = Statement(text.chain, context.size, local.bold, fault=text.chain.fault)
    if statement.fault:
        return statement
    try:
        read = reading.read_statement(text.text, context)
    except ReadError as error:
        if "=" in text.text:
            statement.fault = error.reason
        return statement
    if name := _redefined_bar(read):
        context.names.add(name)
        read = reading.read_statement(text.text, context)
    statement.facts = read.facts
    starts = [0, *(link.span[1] for link in read.links)]
    for start, side in zip(starts, read.sides, strict=True):
        written = text.text[slice(*side.span)]
        extrema = (kind for at, kind in text.extrema.items() if start - 1 <= at <= side.span[0])
        place = text.place(*side.span)
        fault = f"`{place.text[:60]}` was not read: {side.error.reason}" if side.error else None
        fault = fault if written.strip() else "one side is missing"
        statement.sides.append(Side(place, written, side.readings, fault, next(extrema, None)))
    for link, left, right in zip(read.links, statement.sides, statement.sides[1:], strict=False):
        sign = text.place(*link.span)
        start = left.place.start if left.place.line == sign.line else sign.start
        place = Place(sign.source, min(start, sign.start), max(right.place.end, sign.end))
        statement.links.append(Link(left, link.sign, right, place))
    for fact in read.facts:
        context.learn(fact)
    if statement.links and statement.links[0].sign in DEFINING:
        first, second = statement.sides[:2]
        if first.readings:
            context.learn(Relation(first.tree, "=", second.tree if second.readings else ZERO))
        if first.readings and second.readings and isinstance(first.tree, Symbol):
            _learn_variables(first.tree.name, second.tree, context)
    return statement


def _redefined_bar(read: reading.Statement) -> str | None:
    """The barred name, if the statement defines it as a weighted mean."""
    match [side.readings[:1] for side in read.sides[:2]]:
        case [[Mean(Entry(name))], [formula]] if read.links[0].sign in DEFINING:
            sequences = {leaf.name for leaf in leaves(formula) if is_running(leaf)}
            if name in sequences and sequences - {"x", "y", "X", "Y"}:
                return rf"\bar{{{name}}}"
    return None


def _learn_variables(name: str, body: Expr, context: Context) -> None:
    """`J = ‖Xw − y‖²` is a function of w, so that `∇J` can be read."""
    symbols = [
        leaf for leaf in leaves(body) if isinstance(leaf, Symbol | Entry) and not is_running(leaf)
    ]
    variables = [leaf for leaf in symbols if stem(leaf.name) in (r"\beta", r"\theta", "w")]
    stale = names_in(*context.functions.get(name, ())).isdisjoint(body.names)
    if variables and stale and stem(name) in ("J", "L", "Q", "S", "f", r"\mathcal{L}"):
        context.functions[name] = tuple(variables)
