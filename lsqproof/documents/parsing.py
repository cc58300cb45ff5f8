"""Read the chains of one section as lines, each side and sign with its place."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from lsqproof.documents.extraction.macros import spelling
from lsqproof.documents.extraction.rows import Chain
from lsqproof.documents.numbering import with_settled_names
from lsqproof.documents.report import internal_error
from lsqproof.documents.sources import Place
from lsqproof.notation.context import Context
from lsqproof.notation.customs import customary
from lsqproof.notation.names import is_capital, stem
from lsqproof.notation.nodes import Extremum, Opaque
from lsqproof.notation.reading import Statement, read_statement
from lsqproof.notation.tokens import ReadError
from lsqproof.proof.expressions import (
    ZERO,
    Call,
    Div,
    Entry,
    Expr,
    Matrix,
    Mean,
    Mul,
    Relation,
    Sum,
    Symbol,
)
from lsqproof.semantics.discourse import EQUALS, Line
from lsqproof.semantics.models import residuals
from lsqproof.semantics.names import is_running, leaves, moments, target_of
from lsqproof.semantics.values import REMEMBERED, REMEMBERED_SECTIONS, Value

_FORMULAS = 512  # whose readings are remembered
_RANGE = re.compile(
    r"\s*(\\forall\s*)?[ijklnt]\s*(=|\\in)\s*(\\\{\s*)?([01]\s*$|\\overline|1\s*\\[lc]?dots)"
)
_LETTER = re.compile(r"\\[A-Za-z]+|[A-Za-z]")
_DECIMAL = re.compile(r"\d{0,50}\.\d{1,50}")
_CALLED = re.compile(r"(\\[A-Za-z]+|[A-Za-z]) ?(?:_\{?([2-9])\}?)?'? ?(?:\\left ?)?\(")
_SCRIPT = r" ?[_^] ?(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-z]+|\w)"
_HEAD = re.compile(rf"({_LETTER.pattern})((?:{_SCRIPT})*)")
_BRACKET = re.compile(r" ?(?:\\left ?)?(?:[(\[]|\\\{)")
_NEEDLESS = re.compile(rf"{_BRACKET.pattern}[^-+()\[\]]+?(?:[)\]]|\\\}})(?! ?[_^'])")
_SAMPLE = re.compile(r"\b([a-z])_\{?1\}? ?,[^=]{0,20}?dots ?,? ?\1_\{?([mnMN])\b")
_CONJUGATE = re.compile(r"\\(bar|overline|dagger|ast|star|langle|cdot|prime)|[H*'<·†]")
_CONDITIONED = re.compile(r"\\mid|\\vert|(?<!\\)\|")


@dataclass(frozen=True, eq=False)
class Row:
    """A line, and where its parts are."""

    line: Line
    chain: Chain
    text: str
    place: Place
    sides: tuple[Place, ...] = ()
    links: tuple[Place, ...] = ()  # for each sign, the part of the row that it starts
    errors: tuple[str | None, ...] = ()  # why each side was not read
    fault: str | None = None  # why nothing was
    context: Context | None = None  # of its section, in which an edit of it is read

    def place_of(self, start: int, end: int) -> Place:
        """Where these characters of its text are in the source."""
        return _Spelling(self.chain).place(start, end)


class _Spelling:
    """A chain spelled out, and the way back from its characters to the source."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        pieces = [spelling(token) for token in chain.tokens]
        self.starts = [0, *accumulate(map(len, pieces))]
        self.text = "".join(pieces)

    def place(self, start: int = 0, end: int | None = None) -> Place:
        if not self.chain.tokens:
            return self.chain.formula.place
        first = bisect_right(self.starts, start) - 1
        tokens = self.chain.tokens[first : None if end is None else bisect_left(self.starts, end)]
        tokens = [token for token in tokens if token.text != " "] or self.chain.tokens[-1:]
        return Place(
            self.chain.formula.place.source,
            min(t.start for t in tokens),
            max(t.end for t in tokens),
        )


class _Typed(NamedTuple):
    """All of a chain that bears on its reading, and nothing of its place."""

    text: str
    fault: str | None
    lengths: tuple[tuple[str, str], ...]
    display: bool
    arrow: str
    aside: bool
    remarked: bool


class _Reading(NamedTuple):
    line: Line
    read: Statement | None = None
    fault: str | None = None


def read_section(chains: Sequence[Chain], earlier: Context | None) -> tuple[list[Row], Context]:
    """Also the context that the next section starts from."""
    spellings = [spelled for spelled in map(_Spelling, chains) if not _RANGE.match(spelled.text)]
    readings, context = _readings(tuple(map(_typed, spellings)), earlier and _Known(earlier))
    return [_row(*pair, context) for pair in zip(spellings, readings, strict=True)], context


def _typed(spelled: _Spelling) -> _Typed:
    chain, formula = spelled.chain, spelled.chain.formula
    lengths = tuple(_SAMPLE.findall(formula.place.text))
    manner = formula.display, chain.arrow, chain.aside, chain.remarked
    return _Typed(spelled.text, chain.fault, lengths, *manner)


@lru_cache(maxsize=REMEMBERED_SECTIONS)
def _readings(chains: tuple[_Typed, ...], known: "_Known | None") -> tuple[list[_Reading], Context]:
    context, earlier = Context(loose=True), known.context if known else None
    faults: dict[str, Exception] = {}
    for text in dict.fromkeys(chain.text for chain in chains):
        try:
            context.survey(text)
        except Exception as error:  # one formula never stops the rest
            faults[text] = error
    if earlier:
        _inherit(context, earlier, {x for chain in chains for x in _LETTER.findall(chain.text)})
    found = [_guarded_reading(chain, context, faults.get(chain.text)) for chain in chains]
    lines = with_settled_names([reading.line for reading in found])
    found = [reading._replace(line=line) for reading, line in zip(found, lines, strict=True)]
    return found, _merged(earlier, context)


def _row(spelled: _Spelling, reading: _Reading, context: Context) -> Row:
    chain, text, place = spelled.chain, spelled.text, spelled.place()
    line, read = _at(reading.line, str(place)), reading.read
    if read is None:
        return Row(line, chain, text, place, fault=reading.fault, context=context)
    sides = tuple(spelled.place(*side.span) for side in read.sides)
    errors = tuple(
        _why_unread(side.error, text[slice(*side.span)], where)
        for side, where in zip(read.sides, sides, strict=True)
    )
    links = []
    for link, left, right in zip(read.links, sides, sides[1:], strict=False):
        sign = spelled.place(*link.span)
        start = left.start if left.line == sign.line else sign.start
        links.append(Place(sign.source, min(start, sign.start), max(right.end, sign.end)))
    return Row(line, chain, text, place, sides, tuple(links), errors, context=context)


@lru_cache(maxsize=REMEMBERED)
def _at(line: Line, where: str) -> Line:
    return replace(line, where=where)


def _letters_in_use(context: Context) -> set[str]:
    return {*map(stem, (*context.plain, *context.bold, *context.sequences))}


def _inherit(context: Context, earlier: Context, letters: set[str]) -> None:
    """What earlier sections said of the letters that this one uses, and of no others."""
    letters |= _letters_in_use(context)
    continues = bool((letters - context.indexes) & _letters_in_use(earlier))

    def carries_over(name: object) -> bool:
        letter = stem(name) if isinstance(name, str) else ""  # what is filed by a tree is local
        return letter in letters and (continues or letter not in context.indexes)

    for field in (field.name for field in fields(Context)):
        own, theirs = getattr(context, field), getattr(earlier, field)
        if isinstance(own, dict):
            own |= {k: v for k, v in theirs.items() if k not in own and carries_over(k)}
        elif continues and isinstance(own, set):
            own |= theirs if field in ("indexes", "counters") else set(filter(carries_over, theirs))
        elif continues and isinstance(own, bool) and field != "sized":
            setattr(context, field, own or theirs)
    has_own_size = context.sized or "n" in context.plain - earlier.size.names
    if continues and earlier.sized and not has_own_size:
        context.size, context.sized = earlier.size, True


def _merged(earlier: Context | None, context: Context) -> Context:
    for name in (field.name for field in fields(Context) if earlier):
        own, theirs = getattr(context, name), getattr(earlier, name)
        if isinstance(own, dict | set):
            setattr(context, name, theirs | own)
    usual_size = customary(min(context.size.names, default="n"), "sample size")
    if earlier and not (context.sized and usual_size):
        context.size, context.sized = earlier.size, earlier.sized
    return context


def _guarded_reading(chain: _Typed, context: Context, fault: Exception | None) -> _Reading:
    if fault is None:
        try:
            return _reading(chain, context)
        except Exception as error:  # one formula never stops the rest
            fault = error
    line = Line("", (), (), context.size, display=chain.display)
    return _Reading(line, fault=internal_error(fault))


def _reading(chain: _Typed, context: Context) -> _Reading:
    text = chain.text
    # Names change their meaning as a document goes on, so the latest use counts.
    local = _surveyed(text, frozenset(context.counters))
    context.sequences |= local.sequences
    context.functions |= local.functions
    if local.sized:
        context.size = local.size
    line = Line(
        "",
        (),
        (),
        context.size,
        bold=frozenset(local.bold),
        called=frozenset(f"{x}_{{{k}}}" if k else x for x, k in _CALLED.findall(text)),
        applied=_applied(text),
        lengths=tuple((x, Symbol(n)) for x, n in chain.lengths),
        display=chain.display,
        arrow=chain.arrow,
        aside=chain.aside,
        partial=chain.remarked,
        dotted=r"\cdot" in text or "·" in text,
        conjugating=bool(_CONJUGATE.search(text)),
        conditioned=local.moments * len(_CONDITIONED.findall(text)),
        decimals=tuple(_DECIMAL.findall(text.replace("{,}", "."))),
    )
    try:
        if chain.fault:
            raise ReadError(chain.fault, text, (0, 0))
        read = _statement(text, _Known(context))
        if name := _redefined_bar(read, context):
            context.names.add(name)
            read = _statement(text, _Known(context))
        elif arguments := _error_function(read):
            context.functions["E"] = arguments
            read = _statement(text, _Known(context))
    except ReadError as error:
        return _Reading(line, fault=error.reason if "=" in text or chain.fault else None)
    _learn(read, context)
    line = replace(
        line,
        sides=tuple(_ranked(side.readings) for side in read.sides),
        signs=tuple(link.sign for link in read.links),
        facts=read.facts,
        names=read.names,
        times=_is_pair_of_sizes(read),
    )
    return _Reading(_without_aim(line), read)


def _applied(text: str) -> frozenset[str]:
    """The λ of `λ(A + B) = λ(A) + λ(B)`, which as a factor would need no brackets round A."""
    uses: dict[tuple[str, str], list[int]] = {}
    for head in _HEAD.finditer(text):
        uses.setdefault((head[1], head[2]), []).append(head.end())
    return frozenset(
        letter
        for (letter, _), ends in uses.items()
        if ends[1:] and all(_BRACKET.match(text, end) for end in ends)
        if any(_NEEDLESS.match(text, end) for end in ends)
    )


def _ranked(readings: tuple[Expr, ...]) -> tuple[Expr, ...]:
    """In `[X_1, X_2]` the blocks of a design stand side by side."""
    match readings:
        case Matrix(((Symbol(name) | Entry(name),), *_)) as column, Matrix((_,)) as row:
            if is_capital(name) and not customary(name, "response"):
                return row, column
    return readings


class _Known(Value):
    """What a context holds at one moment."""

    __match_args__ = ("held",)

    def __init__(self, context: Context) -> None:
        self.context = context
        self.held = tuple(
            tuple(x.items()) if isinstance(x, dict) else frozenset(x) if isinstance(x, set) else x
            for x in vars(context).values()
        )


@lru_cache(maxsize=_FORMULAS)
def _statement(text: str, known: _Known) -> Statement:
    return read_statement(text, known.context)


@lru_cache(maxsize=_FORMULAS)
def _surveyed(text: str, counters: frozenset[str]) -> Context:
    local = Context(counters=set(counters))
    local.survey(text)
    return local


def _is_pair_of_sizes(read: Statement) -> bool:
    """As `n \\times p` is, when it stands alone."""
    match read.links, read.sides[0].readings:
        case (), (Mul((_, _)), *_):
            return bool(re.search(r"\\times|×", read.text))
    return False


def _why_unread(error: ReadError | None, text: str, place: Place) -> str | None:
    if error is None:
        return None
    return (
        f"`{place.text[:60]}` was not read: {error.reason}"
        if text.strip()
        else "one side is missing"
    )


def _without_aim(line: Line) -> Line:
    """`Q = f → min` and `minimise Q = f` both say that Q is f."""

    def is_aim(tree: Extremum) -> bool:
        free = not (tree.is_argument or tree.constrained)
        names_objective = tree is line.tree(0) and target_of(tree.body)
        return bool(line.signs and free and (not tree.variables or names_objective))

    extrema = (tree for readings in line.sides for tree in readings if isinstance(tree, Extremum))
    aims: dict[Expr, Expr] = {tree: tree.body for tree in extrema if is_aim(tree)}
    sides = tuple(tuple(aims.get(tree, tree) for tree in readings) for readings in line.sides)
    return replace(line, sides=sides, minimised=bool(aims))


def _learn(read: Statement, context: Context) -> None:
    for fact in read.facts:
        context.learn(fact)
    if read.links and read.links[0].sign in EQUALS and (first := read.sides[0].readings):
        context.learn(Relation(first[0], "=", next(iter(read.sides[1].readings), ZERO)))


def _redefined_bar(read: Statement, context: Context) -> str | None:
    """The barred name, if it is defined by weights, or declared a vector with no sample."""
    match [side.readings[:1] for side in read.sides[:2]]:
        case [[Mean(Entry(name))], [Opaque(parts=(_,))]] if read.links[0].sign == "in":
            if name not in context.sequences:
                return rf"\bar{{{name}}}"
        case [[Mean(Entry(name))], [formula]] if read.links[0].sign in EQUALS:
            if any(isinstance(node, Sum) and _is_weighted(node, name) for node in formula.walk()):
                return rf"\bar{{{name}}}"
    return None


def _error_function(read: Statement) -> tuple[Expr, ...]:
    """The w of `E(w) = ‖t − Φ w‖²`, which an expectation would have averaged away."""
    match [side.readings[:1] for side in read.sides[:2]]:
        case [[Call("E", (Symbol() as w,))], [formula]] if read.links[0].sign in EQUALS:
            if not moments(formula) and any(w in leaves(gap) for gap in residuals(formula)):
                return (w,)
    return ()


def _is_weighted(total: Sum, name: str) -> bool:
    """Whether the sum is of this sequence, times or over others."""
    sequences = {leaf.name for leaf in leaves(total) if is_running(leaf)}
    only_terms = all(isinstance(leaf, Entry) for leaf in leaves(total))
    return only_terms and {name} < sequences and isinstance(total.body, Mul | Div)
