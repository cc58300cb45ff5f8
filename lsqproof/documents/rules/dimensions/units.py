"""units: a formula that would not survive a change in the units of the data.

`\\sum (x_i - \\bar x^2)` takes square metres from metres. It is reported only if one slip of the
pen explains it, since a text may also mean its data as pure numbers.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lsqproof.documents.parsing import Row
from lsqproof.documents.rules.dimensions.glossary import Glossary, family, is_root
from lsqproof.documents.rules.dimensions.measuring import Measure
from lsqproof.documents.rules.dimensions.mending import Mending, likeliest, mendings, quoted
from lsqproof.documents.rules.dimensions.naming import defined, glossaries, is_statistical
from lsqproof.documents.rules.dimensions.penalties import penalised_lines
from lsqproof.documents.rules.dimensions.slips import FAULTS, SIBLING, Slips, regrouped
from lsqproof.documents.rules.dimensions.squares import is_sum_of_squares, unsquared_part
from lsqproof.documents.rules.findings import Document, Finding
from lsqproof.notation.customs import customary
from lsqproof.notation.names import stem
from lsqproof.notation.nodes import Distribution
from lsqproof.proof.expressions import ONE, ZERO, Add, Entry, Expr, Mean, Neg, Node, Sum, Symbol
from lsqproof.semantics.binding.roles import Bound
from lsqproof.semantics.discourse import EQUALS
from lsqproof.semantics.models import residuals
from lsqproof.semantics.names import Named, is_barred, is_derived, is_moment, leaves, names_in
from lsqproof.semantics.values import REMEMBERED

_LINKING = (*EQUALS, "sim")
_UNITLESS = frozenset(("binary", "centred", "orthonormal", "unit"))  # centred may be standardised
_UNSCALED = "a χ² variable has no units, and this has some: a division by the variance may be lost"


class _Slip(NamedTuple):
    row: Row
    side: int
    reason: str
    mark: Expr  # by which it is known if it comes again


def units(document: Document) -> Iterator[Finding]:
    written = {node for bound, _ in document for tree in bound.line.trees for node in tree.walk()}
    objectives: dict[str, tuple[Row, Expr]] = {}
    reported: set[Expr] = set()
    penalised = penalised_lines(document)
    for (bound, row), glossary in zip(document, glossaries(document, written), strict=True):
        slips: list[_Slip] = []
        if (definition := defined(bound)) and customary(definition[0].name, "objective"):
            target, formula = definition
            earlier = objectives.get(stem(target.name))
            objectives[stem(target.name)] = row, formula
            if earlier and not bound.wording.changes and (slip := _squared_later(*earlier, row)):
                slips.append(slip)
                glossary = glossary.knowing(target, None)
        counting = all(
            isinstance(x, Symbol) and customary(x.name, "size")
            for tree in bound.line.trees[1:]
            for x in leaves(tree)
        )
        counting &= bound.line.signs[:1] in (("=",), ("approx",))
        modelling = any(role.intent == "model" for role in bound.roles)
        if not (counting or modelling or bound.line in penalised):
            slips += _Formula(bound, row, glossary, written).slips()
        for slip in slips:
            yield Finding(slip.row, slip.side, "units", slip.reason, repeated=slip.mark in reported)
            reported.add(slip.mark)


def _squared_later(row: Row, formula: Expr, later: Row) -> _Slip | None:
    """An objective that has no square until its next formula."""
    part, following = unsquared_part(formula), later.line.trees[1]
    if part and is_sum_of_squares(following) and names_in(part) & names_in(following):
        reason = f"{quoted(part)} may have lost a square: at {later.line.where} this name has one"
        return _Slip(row, 1, reason, part)
    return None


@lru_cache(maxsize=REMEMBERED)
def _agree(sides: tuple[Expr, ...], glossary: Glossary) -> bool:
    return not Measure(sides, glossary).lost


@dataclass(frozen=True)
class _Formula:
    bound: Bound
    row: Row
    glossary: Glossary
    written: Container[Node]

    def agree(self, sides: Sequence[Expr]) -> bool:
        return _agree(tuple(sides), self.glossary)

    def slips(self) -> Iterator[_Slip]:
        line = self.bound.line
        chain: dict[int, Expr] = {}
        for side, readings in enumerate(line.sides[: len(line.sides) - line.partial]):
            if side and line.signs[side - 1] not in _LINKING:
                chain = {}
            if not readings:
                continue
            fitting = next((x for x in readings if self.agree([*chain.values(), x])), None)
            chain[side] = fitting or readings[0]
            slip = (None if fitting else self._slip(chain)) or self._bare_norm(chain)
            if slip:
                yield slip
            if slip or not fitting:
                chain = {}

    def _bare_norm(self, chain: dict[int, Expr]) -> _Slip | None:
        """A length is no sum of squares, whatever the units of the names in them."""
        last = list(chain)[-2:]
        for side, other in zip(last, reversed(last), strict=True):
            part = unsquared_part(chain[side], signed=False)
            if part and is_sum_of_squares(chain[other]):
                reason = f"{quoted(part)} may have lost a square: it is equated to a sum of squares"
                return _Slip(self.row, side, reason, part)
        return None

    def _slip(self, chain: dict[int, Expr]) -> _Slip | None:
        sides, places = list(chain.values()), list(chain)
        measure = Measure(sides, self.glossary)
        if not is_statistical(sides) or self._is_excused(sides, measure):
            return None
        if _is_unscaled(sides, measure) and self.agree(sides[:-1]):
            return _Slip(self.row, places[-1], _UNSCALED, sides[-2])
        # A sum of x and y is more often meant than mistaken.
        found = (
            mending
            for mending in mendings(
                sides, Slips(sides, measure, self.bound.kinds, self.written), self.agree
            )
            if mending.fault != SIBLING or mending.around in self.written or measure.compares_scales
        )
        if not (mending := likeliest(found, self.written, FAULTS)):
            return None
        return _Slip(self.row, places[mending.side], _reason(mending, measure), mending.around)

    def _is_excused(self, sides: Sequence[Expr], measure: Measure) -> bool:
        """Whether the data may be pure numbers here, or a slash may have another reach."""
        wording = self.bound.wording
        if "/" in self.row.text and any(mendings(sides, regrouped, self.agree)):
            return True
        said = _UNITLESS & wording.cues or self._valued() & {x.name for x in measure.lost}
        shown = any(_is_complement(node) for side in sides for node in side.walk())
        fitted = any(is_root(x) or is_derived(x.name) for x in measure.names) or any(
            any(residuals(side)) for side in sides
        )
        lone = len(self.bound.line.sides) == 2 and not defined(self.bound)
        of_special_data = lone and not fitted and wording.caveats
        return bool(said or shown or of_special_data)

    def _valued(self) -> set[str]:
        """The data whose size is supposed, as by `y_i ∈ {0, 1}` or `XᵀX = I`."""
        found: set[str] = set()
        for relation in (premise.relation for premise in self.bound.scope.suppositions):
            names = {family(name) for name in names_in(relation) - self.glossary.sizes}
            centred = relation.right is ZERO and isinstance(relation.left, Sum | Mean | Named)
            sized = relation.sign == "=" and not centred and not is_moment(relation.left)
            if sized and len(names) == 1:
                found |= names
        return found


def _is_unscaled(sides: Sequence[Expr], measure: Measure) -> bool:
    """Whether it gives a χ² law to a statistic of the errors, and not to a new variable."""
    law = sides[-1]
    of_errors = any(
        is_root(x) or (is_derived(x.name) and not is_barred(x.name)) for x in measure.names
    )
    titled = [*map(stem, names_in(*sides[-2:-1]))] in (["X"], [r"\chi"])  # Pearson's X²
    return isinstance(law, Distribution) and law.family == "chi2" and of_errors and not titled


def _is_complement(node: Node) -> bool:
    """`1 - y`, of an indicator or a probability."""
    match node:
        case Add((one, Neg(Symbol(name) | Entry(name) | Mean(Entry(name))))) if one is ONE:
            return customary(name, "data") or customary(name, "prediction")
    return False


def _reason(mending: Mending, measure: Measure) -> str:
    fixed = [(x.name, found.where) for x, found in measure.known.items() if found.where]
    name, where = min(fixed, key=lambda pair: customary(pair[0], "data"), default=("", ""))
    source = f", if `{name}` has those that {where} gives it" if fixed else ""
    return f"the units of its parts differ{source}: {mending.advice}"
