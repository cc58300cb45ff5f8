"""Which sums reach which names in each formula, and what a whole document does with its letters."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from lsqproof.documents.parsing import Row
from lsqproof.documents.rules.findings import Document, Finding
from lsqproof.documents.rules.lists import Run, open_runs, runs_in
from lsqproof.documents.rules.outline import (
    TRANSPOSES,
    Part,
    Parts,
    everything,
    is_numeral,
    letters_in,
    sides_of,
    spelled,
    split,
)
from lsqproof.notation import vocabulary as known
from lsqproof.notation.customs import customary
from lsqproof.notation.names import stem
from lsqproof.notation.vocabulary import words
from lsqproof.semantics.discourse import EQUALS
from lsqproof.semantics.values import REMEMBERED

NOUNS = {r"\sum": "sum", r"\prod": "product"}
_BINDERS = words(r"\max \min \argmax \argmin \sup \inf \lim \bigcup \bigcap")
_MOMENTS = words(r"\E \Var \Cov \Corr E V D P \mathbb{P} \Pr \mathrm{Pr} \plim")
_ENDS = words(r", ; & \\ \quad \to") | known.SIGNS.keys()
_ORDERS = words(r"< \le")
NEARBY = 60  # formulas, inline ones among them, within which a notation is taken to last
FAR = 5 * NEARBY
_MOST_OPEN = 8  # sums that reach one name
_KNOWN = frozenset[str]().union(
    known.SYNONYMS.values(),
    known.FUNCTION_WORDS.values(),
    known.BRACKETS,
    known.CLOSERS,
    _ENDS | _BINDERS | words(r"\ddots \binom \prime"),
)


@dataclass(eq=False)
class Operator:
    """A sum or a product, with only what is written of its index and limits."""

    part: Part
    side: int
    letters: frozenset[str]  # it runs over some of these; none if it does not say
    index: str = ""
    low: str = ""
    high: str = ""
    divisors: frozenset[str] = frozenset()  # the letters that it is divided by
    used: bool = False  # one of its letters is within its widest reach
    summand: list[Mention] = field(default_factory=list)  # the names in its first term

    @property
    def noun(self) -> str:
        return NOUNS[self.part.text]

    @cached_property
    def entries(self) -> list[Mention]:
        """The names in its first term that have its index."""
        index = self.index
        return [mention for mention in self.summand if index in mention.part.indexes]


@dataclass(frozen=True, eq=False)
class Mention:
    """One name in a formula, outside any script."""

    part: Part
    side: int
    reach: tuple[Operator, ...]  # every sum that may reach it
    under: tuple[Operator, ...]  # those that surely do
    generic: bool  # its index may stand for any or all: in a moment, a bar, a set or a maximum
    group: Parts  # what is in the same brackets
    before: Part | None
    after: Part | None
    owner: Part | None  # what stands before the brackets that it is in, as a function does
    divisors: frozenset[str]

    @property
    def name(self) -> str:
        return self.part.text

    @property
    def is_plain(self) -> bool:
        """Whether it has no index, label or mark, and at most a power."""
        part = self.part
        return not part.below and all(above.token.kind == "number" for above in part.above)

    @property
    def is_mean(self) -> bool:
        return self.name.startswith(r"\bar")

    @property
    def is_called(self) -> bool:
        return _opens(self.after)

    @property
    def is_whole(self) -> bool:
        """Whether its font or a transpose shows it to be a vector."""
        turned = any(p.text in TRANSPOSES for x in (self.before, self.part) if x for p in x.above)
        return turned or self.part.token.bold

    def is_free(self, index: str) -> bool:
        return not any(index in op.letters or not op.letters for op in self.reach)


@dataclass(eq=False)
class RowLayout:
    """What the text of a row shows, wherever it stands."""

    sides: tuple[Parts, ...]
    operators: list[Operator]
    mentions: list[Mention]
    loose: list[set[str]]  # each side's letters that no sum may bind
    letters: Counter[str]  # how often each is written, in scripts and limits too

    @cached_property
    def is_clear(self) -> bool:
        """Whether no unknown command, words or lone bracket could hide a sum or an index."""
        return not any(
            part.token.kind == "prose"
            or part.text == r"\mathrm{sum}"
            or ((part.text in known.CLOSERS or part.text in known.BRACKETS) and not part.inside)
            or (part.token.kind == "mark" and len(part.text) > 2 and part.text not in _KNOWN)
            for side in self.sides
            for part in everything(side, scripts=False)
        )

    @cached_property
    def variables(self) -> set[str]:
        """The letters that stand with no index outside the sums, or in a script."""
        summed = Counter(m.name for m in self.mentions if m.under or m.part.indexes)
        return {letter for letter, count in self.letters.items() if count > summed[letter]}

    @cached_property
    def runs(self) -> list[Run]:
        return list(runs_in(self.sides))

    @cached_property
    def groups(self) -> list[tuple[int, Part]]:
        """Each bracket or fraction outside the scripts, with its side."""
        parts = ((k, x) for k, side in enumerate(self.sides) for x in everything(side, False))
        return [(side, part) for side, part in parts if part.inside]


@lru_cache(maxsize=REMEMBERED)
def layout_of(text: str) -> RowLayout:
    sides = sides_of(text)
    letters = Counter(part.text for side in sides for part in everything(side))
    layout = RowLayout(sides, [], [], [set() for _ in sides], letters)
    for side, parts in enumerate(sides):
        _visit(layout, side, parts, _Setting())
    return layout


class Written:
    """One row as it is written, and where. `number` counts the rows of the document."""

    def __init__(self, row: Row, number: int, section: int) -> None:
        self.row, self.number, self.section = row, number, section
        self.layout = layout = layout_of(row.text)
        self.sides, self.operators, self.mentions = layout.sides, layout.operators, layout.mentions
        self.loose, self.letters = layout.loose, layout.letters
        self.whole: tuple[Parts, ...] = ()  # the sides of a formula that was cut at a list's commas

    @cached_property
    def runs(self) -> list[Run]:
        return [*self.layout.runs, *open_runs(self.whole)]

    def is_alone(self, index: str, side: int) -> bool:
        """Whether nothing else in the whole formula could say what this side's index is."""
        whole = [part for parts in self.whole for part in parts if part.text == index]
        bound = any(
            index in op.letters or not op.letters for op in self.operators if op.side == side
        )
        loose = any(index in letters for k, letters in enumerate(self.loose) if k != side)
        explained = whole or bound or loose or self.letters[r"\forall"]
        return self.layout.is_clear and self.is_equation and not explained

    def nearest(self, rows: Iterable[Written]) -> str:
        """Where the closest of these rows is, as a reader would be told."""
        return str(min(rows, key=lambda x: (abs(x.number - self.number), x.number)).row.place)

    @property
    def is_equation(self) -> bool:
        """Whether it is a whole chain of equalities."""
        line = self.row.line
        whole = all(self.sides) and len(self.sides) == len(line.sides) and not line.partial
        return whole and bool(line.signs) and set(line.signs) <= set(EQUALS)

    def finding(
        self, side: int, rule: str, reason: str, sure: bool = False, at: Parts = ()
    ) -> Finding:
        """`at` holds the names at fault, in order."""
        slip = None
        if at and self.sides and at[0] in everything(self.sides[side]):  # not only in `whole`
            slip = self.row.place_of(at[0].token.start, at[-1].token.end)
        return Finding(self.row, min(side, len(self.row.sides) - 1), rule, reason, sure, slip=slip)


class _Setting(NamedTuple):
    reach: tuple[Operator, ...] = ()
    under: tuple[Operator, ...] = ()
    generic: bool = False
    divisors: frozenset[str] = frozenset()
    owner: Part | None = None


def _visit(layout: RowLayout, side: int, parts: Parts, outer: _Setting) -> None:
    reach, under, generic, divisors, owner = outer
    for at, part in enumerate(parts):
        before = parts[at - 1] if at else None
        after = parts[at + 1] if at + 1 < len(parts) else None
        if part.text in _ENDS:
            reach, under, generic, divisors, _ = outer
        elif part.text in ("+", "-") and before and before.text not in NOUNS:
            under, divisors = outer.under, outer.divisors
        generic |= part.text in _BINDERS or (part.text in _MOMENTS and not _opens(after))
        scripts = letters_in((*part.below, *part.above))
        if part.text in NOUNS:
            operator = replace(_operator(part, side), divisors=divisors)
            layout.operators.append(operator)
            _use(layout, side, reach, scripts - {operator.index})
            reach, under = (*reach, operator)[-_MOST_OPEN:], (*under, operator)[-_MOST_OPEN:]
            divisors = frozenset()
            continue
        _use(layout, side, reach, scripts | letters_in((Part(part.token),)))
        if part.is_letter:
            averaged = generic or part.text.startswith(r"\bar")
            mention = Mention(
                part, side, reach, under, averaged, parts, before, after, owner, divisors
            )
            layout.mentions.append(mention)
            for operator in under:
                operator.summand.append(mention)
        inner = _Setting(reach, under, generic or _is_generic(part, before), divisors)
        if part.text == r"\frac" and len(part.inside) == 2:
            divisor = _divisor(part.inside[1].inside)
            _visit(layout, side, part.inside[0].inside, inner._replace(divisors=divisor))
            _visit(layout, side, part.inside[1].inside, inner._replace(divisors=frozenset()))
            divisors = divisor
        elif part.inside:
            called = part.text == "(" and before is not None and before.is_letter
            _visit(layout, side, part.inside, inner._replace(owner=before if called else None))


def _opens(part: Part | None) -> bool:
    return part is not None and part.text in ("(", "[", r"\{")


def _divisor(parts: Parts) -> frozenset[str]:
    """The n of `n` and of `2n`. Any count such as `n - 2` is `n-`."""
    first, *rest = split(parts, ("-",))
    letters = [part for part in first if part.token.kind != "number"]
    lone = len(letters) == 1 and letters[0].is_letter and letters[0].is_bare
    return frozenset([letters[0].text + "-" * bool(rest)] if lone else [])


def _is_generic(part: Part, before: Part | None) -> bool:
    listed = bool(part.below) and not part.is_letter and "=" in spelled(part.below)
    if part.text in (*known.ACCENTS, r"\{", r"\begin", r"\begin{cases}") or listed:
        return True
    if before is None or not _opens(part):
        return False
    named = before.text.startswith((r"\mathrm", r"\mathcal", r"\diag"))
    return named or before.text in known.ACCENTS or stem(before.text) in _MOMENTS


def _use(layout: RowLayout, side: int, reach: tuple[Operator, ...], letters: Iterable[str]) -> None:
    for letter in letters:
        for operator in reversed(reach):
            operator.used |= letter in operator.letters
            if letter == operator.index:
                break
        if all(op.letters and letter != op.index for op in reach):
            layout.loose[side].add(letter)


def _operator(part: Part, side: int) -> Operator:
    below, high = part.below, spelled(split(part.above, ("=",))[-1])
    texts = [piece.text for piece in below]
    single = texts[1:2] in ([], ["="], [r"\in"]) and {",", r"\\", ";"}.isdisjoint(texts)
    if single and below and below[0].is_letter and below[0].is_bare:
        low = spelled(below[2:]) if texts[1:2] == ["="] else ""
        return Operator(part, side, frozenset(texts[:1]), texts[0], low, high)
    if len(ends := split(below, _ORDERS)) == 3 and len(ends[1]) == 1 and ends[1][0].is_bare:
        return Operator(part, side, letters_in(ends[1]), ends[1][0].text)
    # Of `\sum_{data}` and `\sum_{i<j}` we know only that the index may be any letter there.
    worded = not any(piece.token.kind == "mark" for piece in below) and len(below) > 2
    worded |= any(piece.text.startswith(r"\mathrm") for piece in below)
    return Operator(part, side, frozenset() if worded else letters_in(below))


class Usage:
    """A document's rows, and what they do with their letters."""

    def __init__(self, rows: Iterable[tuple[Row, int]]) -> None:
        self.rows = [Written(row, k, section) for k, (row, section) in enumerate(rows)]
        operators = [op for written in self.rows for op in written.operators]
        self.rows_with = Counter(letter for written in self.rows for letter in written.letters)
        self.sizes = {op.high for op in operators}
        self.summed = {op.index for op in operators if op.entries} - self.sizes
        # For each name, the rows in which it takes each index.
        self.indexed: dict[str, dict[str, list[Written]]] = defaultdict(lambda: defaultdict(list))
        self.plain: dict[str, list[Written]] = defaultdict(list)  # and in which it takes none
        self._firsts: dict[str, list[Written]] = defaultdict(list)  # `x_1`, outside any list
        for _, formula in groupby(self.rows, lambda written: id(written.row.chain.formula)):
            self._record(list(formula))
        self._numerals = {name: set(filter(is_numeral, x)) for name, x in self.indexed.items()}

    def _record(self, formula: list[Written]) -> None:
        text = formula[0].row.chain.formula.spelled
        if "," in text and r"\\" not in text and text != formula[0].row.text.strip():
            formula[0].whole = sides_of(text)
        listed = {part.text for x in formula for run in x.runs for part in run.start[0].names}
        for written in formula:
            for mention in written.mentions:
                for index in mention.part.indexes:
                    note(self.indexed[mention.name][index], written)
                if not mention.part.indexes and (written.operators or written.sides[1:]):
                    note(self.plain[mention.name], written)
                if mention.part.indexes == ("1",) and mention.name not in listed:
                    note(self._firsts[mention.name], written)

    def is_counter(self, letter: str) -> bool:
        return letter in self.summed or (len(letter) == 1 and customary(letter, "index"))

    def counters(self, mention: Mention) -> list[str]:
        return [index for index in mention.part.indexes if self.is_counter(index)]

    def is_lone_first(self, mention: Mention, written: Written) -> bool:
        """Whether this `x_1` is the only one outside lists, and so is not a name like `b_1`."""
        others = self.numerals(mention.name) - {"1"}
        if "0" in others or any(near(self.indexed[mention.name][x], written, 0) for x in others):
            return False
        return list(near(self._firsts[mention.name], written, FAR)) == [written]

    def numerals(self, name: str) -> set[str]:
        return self._numerals.get(name, set())


def usage_of(document: Document) -> Usage:
    return _usage(tuple((row, bound.scope.section) for bound, row in document if row.sides))


@lru_cache(maxsize=2)  # every rule asks in turn, of all the rows or of those on the subject
def _usage(rows: tuple[tuple[Row, int], ...]) -> Usage:
    return Usage(rows)


def note(rows: list[Written], written: Written) -> None:
    if rows[-1:] != [written]:
        rows.append(written)


def near(rows: Sequence[Written], written: Written, span: int = NEARBY) -> Sequence[Written]:
    """Those of the rows, which are in order, that are close to this one."""
    first = bisect_left(rows, written.number - span, key=attrgetter("number"))
    return rows[first : bisect_right(rows, written.number + span, key=attrgetter("number"))]


def once_each(findings: Iterable[tuple[Hashable, Finding]]) -> Iterator[Finding]:
    """Findings with one key are one slip."""
    reported: dict[Hashable, set[tuple[Row, int]]] = {}
    for key, finding in findings:
        places = reported.setdefault(key, set())
        if (finding.row, finding.sign) not in places:
            yield replace(finding, repeated=bool(places))
            places.add((finding.row, finding.sign))
