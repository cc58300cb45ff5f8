"""Cut formulas into chains, `A = B = C`, however they are laid out in rows and columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from lsqproof.documents.extraction.atoms import (
    DEEPEST_NESTING,
    KINDS,
    Kind,
    RowAtom,
    TooDeep,
    rows_of,
    text_of,
)
from lsqproof.documents.extraction.formulas import MOST_REMEMBERED, Formula
from lsqproof.documents.extraction.joining import joined_up, optimises
from lsqproof.documents.extraction.macros import joined
from lsqproof.notation.tokens import Token
from lsqproof.notation.vocabulary import CONSTRAINS

# Prose that ends in the start of a formula, as in `1/2 $x = y$`.
_SPILLED = re.compile(r"(?:\d/\w+\)? ?|\S ?[=+×·−] ?|[0-9)])\Z")
_SUBJECT_TO = re.compile(r"(?i)\b(subject to|s\.t\.|such that|при услови)|使得|约束")
_BOTH_WAYS = re.compile(r"(?i)leftrightarrow|updownarrow|iff|lrArr|<=>|[⇔⟺↔]")
_BACKWARDS = re.compile(r"(?i)leftarrow|impliedby|lArr|[⇐⟸]")
_MARKUP = re.compile(r"\\(?:text[a-z]*|[mh]box|(?:short)?intertext|left|right)\b|[{}]|\\ ")

_MOST_COMMENTED, _LONGEST_COMMENT = 20, 1000  # chains in a row, and characters

Arrow = Literal["", "implies", "iff", "if"]
_Piece = tuple[set[Kind], list[RowAtom], list[RowAtom]]


@dataclass
class Chain:
    """One run of sides and relation signs."""

    formula: Formula
    tokens: list[Token]
    arrow: Arrow = ""  # that leads to it; "if" points back
    aside: bool = False  # it comes after words or a comma in its row
    remarked: bool = False  # mathematics beside it was left out, so it may be incomplete
    fault: str | None = None
    comment: str = ""  # the words in its rows

    @property
    def follows(self) -> bool:
        return bool(self.arrow)


def chains(formulas: Iterable[Formula]) -> list[Chain]:
    found: list[Chain] = []
    shown: Chain | None = None  # the chain that a displayed `= B` would continue
    last: Chain | None = None
    goal: Chain | None = None  # the extremum that "subject to" would constrain
    for formula in formulas:
        try:
            rows, fault = _rows(formula.texts), formula.fault
        except TooDeep:
            rows, fault = [], f"the formula is nested more than {DEEPEST_NESTING} deep"
        if fault:
            found.append(Chain(formula, [], fault=fault))
        adjacent = not re.search(r"[^\W\d]", re.sub(r"<\w+ ?/?>|\\\w+", "", formula.prose))
        carried = last if adjacent else shown if formula.display else None
        if carried and carried.formula.place.source is not formula.place.source:
            carried = None
        cutter = _Cutter(formula, carried, goal)
        if _SUBJECT_TO.search(formula.prose[-40:]):
            cutter.constrain()
        for row in rows:
            cutter.add(row)
        goal = cutter.goal if cutter.goal is not goal else None
        if cutter.chains and _SPILLED.search(formula.prose[-20:]):
            cutter.chains[0].remarked = True
        found += cutter.chains
        last = cutter.main if cutter.started else None
        shown = last if formula.display else shown
    return found


@lru_cache(maxsize=MOST_REMEMBERED)
def _rows(texts: tuple[str, ...]) -> list[list[_Piece]]:
    """A token's place is its number here, so that the rows hold wherever the formula stands."""
    tokens = [Token(text, k, k) for k, text in enumerate(texts)]
    return [list(_pieces(joined_up(row))) for row in rows_of(tokens)]


@dataclass
class _Cutter:
    """Gathers the rows of one formula into chains."""

    formula: Formula
    main: Chain | None  # the chain that a row starting with a sign continues
    goal: Chain | None
    chains: list[Chain] = field(default_factory=list)
    arrow: Arrow = ""
    words: list[str] = field(default_factory=list)  # that no chain has yet
    started: bool = False

    def add(self, row: list[_Piece]) -> None:
        current: Chain | None = None
        aside = False
        met: list[Chain] = []
        for breaks, marks, piece in row:
            self._note(marks)
            if current and breaks & {"words", "comma"}:
                aside = True
            if not piece:
                continue
            tokens = self._placed(piece)
            related = any(atom.kind == "relation" for atom in piece)
            target = current or self.main
            if target and not aside and self._continues(target, piece, breaks, current is None):
                # Russian typesetting repeats the sign at which a line is broken.
                repeated = piece[0].kind != "term" and _last(target) == tokens[0].text
                target.tokens += [tokens[0]._replace(text=" "), *tokens[repeated:]]
                current = target
            elif current and not related and "arrow" not in breaks:
                operator = any(atom.head == ":" for atom in marks)  # a ratio, or an inner product
                current.remarked |= operator or not (aside or re.match(r"[(（.]", piece[0].head))
                if "comma" in breaks:  # a list, such as `x, y \in R` or `i = 1, ..., n`
                    current = self._start(tokens, True)
            else:
                if self.main and not related and current is None and self.started:
                    self.main.remarked |= not breaks & {"arrow", "words"}
                # A row may start with a label, and then its first relation is the main one.
                first = current is None or not _is_related(current)
                divided = current is not None and joined(current.tokens).isdigit()  # `6 : 2 = 3`
                current = self._start(tokens, aside and not first)
                current.remarked = divided
                if first or ("arrow" in breaks and not aside and related):
                    self.main, aside = current, False
            met += [current] if current and (not met or met[-1] is not current) else []
            self.goal = current if optimises(piece) else self.goal
            self.started, self.arrow = True, ""
        for chain in met[:_MOST_COMMENTED]:
            chain.comment = " ".join([chain.comment, *self.words]).strip()[:_LONGEST_COMMENT]
        self.words = [] if met else self.words

    def _placed(self, piece: list[RowAtom]) -> list[Token]:
        own, placed = self.formula.tokens, []
        for text, first, last, _, _ in (token for atom in piece for token in atom.tokens):
            same = first == last and own[first].text == text
            placed.append(own[first] if same else Token(text, own[first].start, own[last].end))
        return placed

    def _note(self, marks: list[RowAtom]) -> None:
        for atom in marks:
            text = text_of([atom])
            if atom.kind == "arrow":
                text = text.partition("{")[0] if atom.head.startswith("\\x") else text
                self.arrow = (
                    "iff"
                    if _BOTH_WAYS.search(text)
                    else "if"
                    if _BACKWARDS.search(text)
                    else "implies"
                )
            elif atom.kind == "words":
                self.words.append(" ".join(_MARKUP.sub(" ", text).split()))
                if CONSTRAINS.fullmatch(re.sub(r"\W", "", self.words[-1]).lower()):
                    self.constrain()

    def constrain(self) -> None:
        """Keep the words with the extremum, since without them it would be another."""
        if self.goal:
            end = self.goal.tokens[-1]
            self.goal.tokens += [end._replace(text=text) for text in ("\\text", "{", "s.t.", "}")]
            self.main = None if self.main is self.goal else self.main
        self.goal = None

    def _start(self, tokens: list[Token], aside: bool) -> Chain:
        self.chains.append(Chain(self.formula, tokens, self.arrow, aside))
        return self.chains[-1]

    def _continues(self, chain: Chain, piece: list[RowAtom], breaks: set[Kind], new: bool) -> bool:
        if piece[0].kind == "relation":
            return "row" not in breaks
        if self.arrow or breaks & {"words", "comma"}:
            return False
        if KINDS.get(_last(chain)) in ("relation", "operator"):
            return self.started or chain.formula.display
        if new and not self.started:
            return piece[0].head == "+" and self.formula.display
        if piece[0].kind != "operator" and joined(piece[0].tokens) != "\\left .":
            return False
        # `-2 \sum e_i = 0` is an equation of its own.
        return piece[0].head != "-" or not any(atom.kind == "relation" for atom in piece)


def _last(chain: Chain) -> str:
    """Its last token, unless that is a script, as in `X^+`."""
    *_, before, last = "", "", *(token.text for token in chain.tokens[-8:] if token.text != " ")
    return "" if before in ("^", "_") else last


def _is_related(chain: Chain) -> bool:
    return any(KINDS.get(token.text) == "relation" for token in chain.tokens)


def _pieces(row: list[RowAtom]) -> Iterator[_Piece]:
    """The runs of terms and signs in a row, each with the breaks before it and their kinds."""
    breaks: list[Kind] = []
    piece: list[RowAtom] = []
    before: set[Kind] = set()
    marks: list[RowAtom] = []
    leading: list[RowAtom] = []
    signed = False
    for atom in row:
        if atom.kind in ("term", "relation", "operator"):
            joins = set(breaks) <= {"tab"} and piece and piece[-1].kind != "term"
            joins = joins or (breaks == ["tab"] and (atom.kind == "relation" or not signed))
            if breaks and not joins:
                if piece:
                    yield before, leading, piece
                piece = []
            if not piece:
                before, leading = set(breaks), marks
                if signed and breaks.count("tab") > 1:  # another column, with a chain of its own
                    before.add("row")
            signed |= atom.kind == "relation"
            piece.append(atom)
            breaks, marks = [], []
        else:
            breaks.append(atom.kind)
            marks.append(atom)
    if piece:
        yield before, leading, piece
    yield set(breaks), marks, []
