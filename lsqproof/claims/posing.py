"""A claim and its givens as trees, in every plausible reading."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from math import prod

from lsqproof.claims.phrases import as_formula
from lsqproof.notation.context import Context
from lsqproof.notation.latex import latex
from lsqproof.notation.reading import Statement, read_statements
from lsqproof.notation.tokens import ReadError
from lsqproof.proof.expressions import ONE, ZERO, Entry, Given, Mean, Relation, Sum, Symbol, call
from lsqproof.proof.statement.trees import scoped
from lsqproof.proof.verdicts import Undecided

MOST_READINGS = 16
MOST_GIVENS = 200


@dataclass
class Posed:
    links: list[list[Relation]] = field(default_factory=list)  # the readings of each
    givens: list[Sequence[Given]] = field(default_factory=list)  # likewise
    bold: set[str] = field(default_factory=set)
    twofold: set[str] = field(default_factory=set)  # written both bold and plain

    def readings(self) -> list[tuple[Given, ...]]:
        """Of the givens together."""
        if prod(map(len, self.givens)) * max(map(len, self.links)) > MOST_READINGS:
            raise Undecided("the formulas can be read in too many ways; add brackets")
        return list(product(*self.givens))


def pose(claim: object, givens: Sequence[object]) -> Posed:
    if len(givens) > MOST_GIVENS:
        raise Undecided(f"there are more than {MOST_GIVENS} givens")
    posed, context = Posed(), Context()
    texts = [as_formula(given) for given in givens if isinstance(given, str) and given.strip()]
    for text in [*texts, claim] if isinstance(claim, str) else texts:
        context.survey(text)
    for given in givens:
        if not isinstance(given, str):
            posed.givens += [[part] for part in _from_sympy(given)]
    # A given may use a name that a later one declares; it is then read again.
    early = {}
    for text in sorted(texts, key=lambda text: "\\in" not in text.replace("\\infty", "")):
        with suppress(ReadError):
            found = _read_given(text, context)
            early[text, _meanings(context)] = found
            context.names.update(*(_redefined_bars(readings[0]) for readings in found))
    final = _meanings(context)
    for text in texts:
        posed.givens += early.get((text, final)) or _read_given(text, context)
    if isinstance(claim, str):
        _read_claim(claim, context, posed)
    else:
        relation, *declarations = _from_sympy(claim)
        posed.links = [[relation]] if isinstance(relation, Relation) else []
        posed.givens += [[part] for part in declarations]
    if not posed.links:
        raise Undecided("the claim states no equation or inequality")
    _refuse_stray_restrictions(posed)
    posed.bold, posed.twofold = context.bold, context.bold & context.plain
    return posed


def _meanings(context: Context) -> tuple[object, ...]:
    """What a given can teach the reader about other givens."""
    ambiguous = [
        name for name in context.names if name in ("e", "E") or name.startswith(("\\bar", "\\over"))
    ]
    counts = map(len, (context.shapes, context.functions, context.noises, ambiguous))
    return context.size, *counts, *context.extents.items()


def _redefined_bars(given: Given) -> set[str]:
    """A bar that a given defines by sums, such as a weighted mean, is a name like any other."""
    match given:
        case Relation(Mean() as bar, "=", right) if any(isinstance(n, Sum) for n in right.walk()):
            return {latex(bar)}
    return set()


def _from_sympy(formula: object) -> list[Given]:
    from lsqproof.notation.symbolic import from_sympy

    node, assumptions = from_sympy(formula)
    if not isinstance(node, Relation):
        raise Undecided("a SymPy formula must be a relation; pass evaluate=False to keep one whole")
    return [node, *assumptions]


def _is_restriction(relation: Given) -> bool:
    """Whether this is `i ≠ j`, `i < j` or the like."""
    indexes = {Symbol(name) for name in "ijkl"}
    return (
        isinstance(relation, Relation)
        and relation.sign != "="
        and {*relation.children} < indexes
        and "i" in relation.names
    )


def _free_names(relation: Given) -> set[str]:
    return {
        name
        for node, bound in scoped(relation)
        if isinstance(node, Entry)
        for index in node.indexes
        for name in index.names - bound.keys()
    }


def _read_given(text: str, context: Context) -> list[Sequence[Given]]:
    found: list[Sequence[Given]] = []
    for statement in read_statements(text, context):
        _require_whole_ranges(statement)
        if not statement.links:
            raise statement.sides[0].error or ReadError("this states nothing", text, (0, len(text)))
        found += [*statement.readings(), *([fact] for fact in statement.facts)]
    for restriction in [readings[0] for readings in found if _is_restriction(readings[0])]:
        if len(found) > 1:
            found = [
                [_restricted(given, restriction) for given in readings]
                for readings in found
                if readings[0] is not restriction
            ]
    for readings in found:
        context.learn(readings[0])
    return found


def _require_whole_ranges(statement: Statement) -> None:
    for index, low, high in statement.ranges:
        if low is not ONE or not isinstance(high, Symbol):
            raise Undecided(f"a given holds only for some values of {index}")


def _restricted(given: Given, restriction: Given) -> Given:
    """A given that holds for i ≠ j, as one that holds for all i and j."""
    if not isinstance(given, Relation) or not restriction.names <= _free_names(given):
        return given
    same, gap = call("delta", *restriction.children), given.left - given.right
    if isinstance(restriction, Relation) and restriction.sign == "!=":
        if given.sign == "=":
            return Relation((ONE - same) * gap, "=", ZERO)
        if given.sign == "!=":
            return Relation(gap**2 + same, ">", ZERO)
    raise Undecided("a given holds only for some pairs of indexes")


def _refuse_stray_restrictions(posed: Posed) -> None:
    """A lone `i ≠ j` is about the claim; beside a given in i and j, it may be about that."""
    givens = [readings[0] for readings in posed.givens]
    for restriction in filter(_is_restriction, givens):
        for given in givens:
            defines = isinstance(given, Relation) and restriction.names <= given.right.names
            if restriction.names <= _free_names(given) and not defines:
                raise Undecided("write a restriction such as i ≠ j in the given that it restricts")


def _read_claim(text: str, context: Context, posed: Posed) -> None:
    for statement in read_statements(text, context):
        if not statement.links and statement.sides[0].error:
            raise statement.sides[0].error
        if any(not isinstance(fact, Relation) for fact in statement.facts):
            raise Undecided("a claim of a shape or a distribution is outside the theory")
        links = [*statement.readings(), *([f] for f in statement.facts if isinstance(f, Relation))]
        if len(links) == 1 and _is_restriction(links[0][0]) and posed.links:
            posed.givens.append(links[0])
        else:
            posed.links += links
        for index, low, high in statement.ranges:
            if low is not ONE or high is not context.size:
                bounds = Relation(Symbol(index), ">=", low), Relation(Symbol(index), "<=", high)
                posed.givens += [[bound] for bound in bounds]
                if low is ZERO or not high.names <= context.size.names:
                    raise Undecided(f"{index} runs past the sample")
