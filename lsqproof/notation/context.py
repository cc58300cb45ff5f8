"""What the reader knows beyond the formula in front of it."""

from __future__ import annotations

import re
from copy import copy
from dataclasses import dataclass, field

from lsqproof.notation.grammar.cursor import Cursor, Range
from lsqproof.notation.names import emboldened, stem
from lsqproof.notation.shapes import guess_shape
from lsqproof.notation.tokens import ReadError
from lsqproof.notation.vocabulary import SIGNS, words
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Apply,
    Declaration,
    Entry,
    Expr,
    Given,
    Noise,
    Pow,
    Relation,
    Sum,
    Symbol,
    Vector,
    number,
)
from lsqproof.proof.verdicts import Shape

_N = Symbol("n")
_INDEXES_UNLESS_PLAIN = words(r"k l m p t N \ell")
_DATA = words("x y X Y")
_TRANSPOSES = words(r"' \top T \prime")
_SEPARATORS = words(r", ; \quad \\ and")


@dataclass
class Context:
    """Survey every formula of a scope first; then read them, and learn the accepted givens."""

    loose: bool = False  # also offer careless readings, after the standard ones
    size: Expr = _N  # of the sample
    ranges: dict[str, tuple[Expr, Expr]] = field(default_factory=dict)  # each index's usual bounds
    extents: dict[str, tuple[tuple[Expr, Expr], ...]] = field(default_factory=dict)  # sequences'
    indexes: set[str] = field(default_factory=lambda: {"i", "j", "n"})  # sizes among them
    counters: set[str] = field(default_factory=lambda: {"i", "j"})  # indexes that sums run over
    sequences: dict[str, int] = field(default_factory=dict)  # how many indexes each takes
    observation_last: set[str] = field(default_factory=set)  # written `x_{1i}`, not `x_{i1}`
    names: set[str] = field(default_factory=set)  # defined or declared
    functions: dict[str, tuple[Expr, ...]] = field(default_factory=dict)  # and their parameters
    shapes: dict[str, Shape] = field(default_factory=dict)
    bold: set[str] = field(default_factory=set)  # seen bold, with no subscript
    plain: set[str] = field(default_factory=set)  # seen neither bold nor in or with a subscript
    noises: set[str] = field(default_factory=set)
    transposes: bool = False  # whether matrices seem to be in use
    sized: bool = False  # whether a sum has stated the sample size

    def copy(self) -> Context:
        return Context(**{name: copy(value) for name, value in vars(self).items()})

    def is_index(self, letter: str) -> bool:
        if letter in self.indexes:
            return True
        unused = letter not in self.plain and letter not in self.sequences
        return unused and letter in _INDEXES_UNLESS_PLAIN

    def extent(self, name: str, position: int = 0) -> tuple[Expr, Expr] | None:
        """The first and last value of a sequence's index, if anything has said."""
        if name in self.shapes and position < 2:
            return ONE, self.shapes[name][position]
        extents = self.extents.get(name, ()) if position == 0 else ()
        usual = ONE, self.size
        return usual if usual in extents else next(iter(extents), None)

    def learn(self, given: Given) -> None:
        match given:
            case Declaration(name, rows, columns):
                self.names.add(name)
                self.shapes[name] = rows, columns
                self.indexes |= rows.names | columns.names
                if not self.sized and name in _DATA and (name != "x" or "A" not in self.shapes):
                    self.size = rows
            case Noise(variable):
                self.names.add(variable.name)
                self.noises.add(variable.name)
            case Relation(left, "=", right):
                self._learn_definition(left, right)

    def _learn_definition(self, left: Expr, right: Expr) -> None:
        if isinstance(left, Pow) and left.exponent is TWO:
            left, right = left.base, ZERO
        if not isinstance(left, Symbol | Entry | Apply):
            return
        self.names.add(left.name)
        if isinstance(left, Apply):
            if all(isinstance(part, Symbol | Entry | Pow) for part in left.arguments):
                self.functions.setdefault(left.name, left.arguments)
        elif isinstance(left, Entry):
            self.sequences.setdefault(left.name, len(left.indexes))
        elif (shape := guess_shape(right, self.shapes)) and shape != (ONE, ONE):
            self.shapes.setdefault(left.name, shape)
        for node in right.walk():
            if isinstance(node, Vector | Sum) and isinstance(node.body, Entry):
                bounds = (node.low, node.high) if isinstance(node, Sum) else (ONE, node.size)
                if bounds[0] is ONE and isinstance(bounds[1], Symbol):
                    self._extend(node.body.name, bounds)

    def _extend(self, name: str, bounds: tuple[Expr, Expr]) -> None:
        if bounds not in (known := self.extents.get(name, ())):
            self.extents[name] = (*known, bounds)

    def survey(self, text: str | Cursor) -> None:
        """Note the indexes, sizes and names that a formula uses, without reading it."""
        try:
            cursor = Cursor(text) if isinstance(text, str) else text
        except ReadError:
            return
        self._survey_letters(cursor)
        for at, token in enumerate(cursor.texts):
            if token in (r"\sum", r"\prod"):
                self._survey_sum(cursor, at)
        if "=" in cursor.texts or ":=" in cursor.texts:
            for part in cursor.split((0, len(cursor.texts)), _SEPARATORS):
                self._survey_definition(cursor, part)
        if not self.sized and not self.shapes:
            stated = re.search(r"\\frac 1 (?:\{ 2 )?([mN])(?: \})? \\sum", " ".join(cursor.texts))
            if "n" in self.plain:
                self.size = _N
            elif stated or ("N" in self.plain and "N" not in self.names):
                self.size = Symbol(stated[1] if stated else "N")

    def _survey_letters(self, cursor: Cursor) -> None:
        texts, lowered = [*cursor.texts, "", "", ""], 0
        for at, token in enumerate(cursor.tokens):
            if token.text == "_" and at >= lowered:
                lowered = cursor.partner.get(at + 1, at + 1) + 1
            elif token.text in _TRANSPOSES and (token.text != "T" or texts[at - 1] == "^"):
                before = texts[at - 1]
                self.transposes |= token.text != "'" or before == ")" or before.isupper()
            elif token.text == r"\dots":  # the last term shows a size
                ahead = texts[at + 1 : at + 6]
                last = ahead[ahead.index("_") + 1 :][:1] if "_" in ahead else []
                self.indexes.update(filter(_is_letter, last))
            if token.kind not in ("letter", "word") or at < lowered:
                continue
            script = self._script(cursor, at + 1 + (texts[at + 1] == "'"))
            if script is None:
                if token.text != "N" or texts[at + 1] != "(":
                    (self.bold if token.bold else self.plain).add(token.text)
                self.transposes |= token.bold
            elif count := sum(part in self.counters or part.isdigit() for part in script):
                name = emboldened(token.text) if token.bold else token.text
                if any(part in self.counters for part in script):
                    count = 1 if "+" in script or "-" in script else count
                    self.sequences[name] = max(count, self.sequences.get(name, 0))
                    if count == 2 and script[-2] == "i" != script[1]:
                        self.observation_last.add(name)

    @staticmethod
    def _script(cursor: Cursor, at: int) -> list[str] | None:
        """The subscript, or the raised `(i)`, that starts here."""
        ahead = cursor.texts[at : at + 6]
        if ahead[:1] == ["_"]:
            return cursor.texts[at + 1 : cursor.partner.get(at + 1, at + 1) + 1]
        if ahead[:3] == ["^", "{", "("] and ahead[4:5] == [")"]:
            return ahead[3:4]
        return None

    def _survey_sum(self, cursor: Cursor, at: int) -> None:
        texts, scripts = cursor.texts, {}
        at += 1
        while at + 1 < len(texts) and texts[at] in ("_", "^"):
            close = cursor.partner.get(at + 1)
            scripts[texts[at]] = texts[at + 2 : close] if close else texts[at + 1 : at + 2]
            at = (close or at + 1) + 1
        below, above = scripts.get("_", []), scripts.get("^", [])
        if below[:2] == ["1", r"\le"] and below[-2:-1] == [r"\le"]:
            below, above = [below[2], "=", "1"], below[-1:]
        index = below[0] if below and stem(below[0]) == below[0] and _is_letter(below[0]) else "i"
        self.counters.add(index)
        self.indexes |= {index, *filter(_is_letter, above)}
        if below[1:] in ([], ["=", "1"]) and len(above) == 1 and above[0] not in self.counters:
            if not (_is_letter(above[0]) or (above[0].isdigit() and len(above[0]) < 10)):
                return
            bounds = ONE, (number(int(above[0])) if above[0].isdigit() else Symbol(above[0]))
        elif below[1:] == ["=", "0"] and above[1:] == ["-", "1"] and _is_letter(above[0]):
            bounds = ZERO, Symbol(above[0]) - 1
        else:
            if above[:1] == ["n"] and not self.sized:
                self.plain.add("n")
            return
        summed: set[str] = set()
        for place in range(at, min(at + 60, len(texts))):
            if texts[place] in SIGNS or (texts[place] == r"\sum" and summed):
                break
            script = self._script(cursor, place + 1)
            if script and [part for part in script if part != "{"][:1] == [index]:
                summed.add(texts[place])
        for name in summed:
            self._extend(name, bounds)
            self.sequences.setdefault(name, 1)
        if bounds[1] is _N or index not in self.ranges:
            self.ranges[index] = bounds
        over_data = index in ("i", "n") or summed & _DATA
        if over_data and isinstance(bounds[1], Symbol) and (bounds[1] is _N or not self.sized):
            self.size, self.sized = bounds[1], True

    def _survey_definition(self, cursor: Cursor, part: Range) -> None:
        signs = cursor.find(part, SIGNS)
        if not signs or cursor.texts[signs[0]] not in ("=", ":="):
            return
        start, end = part[0], signs[0]
        head, rest = cursor.tokens[start], cursor.spelled((start + 1, end))
        if head.kind not in ("letter", "word") or head.text.startswith(r"\bar"):
            return
        if rest[:1] == ["'"] and rest[1:2] in ([], ["_"]):
            primed = _TRANSPOSES.intersection(cursor.spelled((end, part[1])))
            if head.text == "I" or not (primed or head.bold or head.text.isupper()):
                self.names.add(head.text + "'")
        elif rest[:1] == ["("] and cursor.partner.get(start + 1) == end - 1:
            parameters = [
                _parameter(cursor.spelled(piece))
                for piece in cursor.split((start + 2, end - 1), (",", ";", "|", r"\mid"))
            ]
            usable = head.text not in ("E", "V", "D", "n", "N", "X") and not head.bold
            if usable and all(parameters):
                self.functions.setdefault(head.text, tuple(filter(None, parameters)))
        elif head.text != "I" and (rest in ([], ["^", "2"]) or head.kind == "word"):
            self.names.add(head.text)


def _is_letter(text: str) -> bool:
    return text == r"\ell" or (len(text) == 1 and text.isalpha())


def _parameter(texts: list[str]) -> Expr | None:
    match texts:
        case [name] if name[-1].isalpha() or name[-1] == "}":
            return None if name.startswith(r"\bar") else Symbol(name)
        case [name, "_", digit] if len(digit) == 1 and digit.isdigit():
            return Entry(name, (number(int(digit)),))
        case [name, "^", "2"] if stem(name) == r"\sigma":
            return Pow(Symbol(name), TWO)
    return None
