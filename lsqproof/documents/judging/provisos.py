"""What prose may have said, and what an author may have built on, that no formula shows."""

from collections.abc import Iterator, Sequence

from lsqproof.documents.judging.premises import Premise, Premises, Source
from lsqproof.documents.meaning.names import is_running
from lsqproof.documents.meaning.outline import JUST_AHEAD, Fact
from lsqproof.notation.names import stem
from lsqproof.notation.terminal import unicode
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Declaration,
    Entry,
    Expr,
    Identity,
    Mean,
    Relation,
    Sum,
    Symbol,
    Vector,
)

_I = Symbol("i")
_DIAGONALS = ("D", "S", r"\Sigma", r"\Lambda")


def _provided(
    source: Source, subjects: Sequence[Symbol | Entry], said: str, *pairs: tuple[Expr, Expr]
) -> Iterator[Premise]:
    if subjects:
        names = " and ".join(unicode(Symbol(subject.name)) for subject in subjects)
        said = f"{names} {'is' if len(subjects) == 1 else 'are'} {said}"
        facts = tuple(Fact(Relation(left, "=", right)) for left, right in pairs)
        yield Premise(source, f"holds if {said}", facts, conditions=(said,))


def structures(premises: Premises, declarations: list[Declaration]) -> Iterator[Premise]:
    """What prose commonly says of a matrix."""
    nodes = {node for tree in premises.trees for node in tree.walk()}
    free = [d for d in declarations if d.columns is not ONE and d.name in premises.reach.names]
    square = [Symbol(d.name) for d in free if d.rows is d.columns]
    bases = [Symbol(d.name) for d in free if stem(d.name) in "UVQP" and Symbol(d.name).T in nodes]
    projections = [matrix for matrix in square if stem(matrix.name) in "HPM"]
    symmetric = [(matrix.T, matrix) for matrix in square]
    orthonormal = [(basis.T * basis, Identity()) for basis in bases]
    yield from _provided("structure", square, "symmetric", *symmetric)
    yield from _provided("structure", bases, "made of orthonormal columns", *orthonormal)
    complete = [(basis * basis.T, Identity()) for basis in bases]
    yield from _provided("structure", bases, "orthogonal", *orthonormal, *complete)
    if diagonal := [(matrix.T, matrix) for matrix in square if stem(matrix.name) in _DIAGONALS]:
        said = "orthonormal, around a diagonal matrix"
        yield from _provided("structure", bases, said, *orthonormal, *diagonal)
    idempotent = [(matrix * matrix, matrix) for matrix in projections]
    yield from _provided("structure", projections, "a projection", *symmetric, *idempotent)


def special_cases(premises: Premises) -> Iterator[Premise]:
    """What prose commonly says of the data or the fit."""
    knowledge, ground = premises.knowledge, premises.reach.ground
    size, kinds = knowledge.size, knowledge.kinds
    names = dict.fromkeys(x.name for x in ground if is_running(x) and len(x.children) == 1)
    sequences = [x for name in names if kinds.of(x := Entry(name, (_I,))) == "scalar"]
    data = [x for x in sequences if x.name in ("x", "y", "X", "Y")]
    for group in dict.fromkeys([*((x,) for x in data), tuple(data)]):
        centred = [(Mean(x, "i", size), ZERO) for x in group]
        yield from _provided("special case", group, "centred", *centred)
    for weights in (x for x in sequences if x.name in ("w", "p")):
        total = Sum(weights, "i", ONE, size)
        yield from _provided("special case", [weights], "scaled to sum to 1", (total, ONE))
    for design in ground:
        if (
            design.name in kinds.tall
            and isinstance(design, Symbol)
            and kinds.of(design) == "matrix"
        ):
            unit = design.T * design, Identity()
            yield from _provided("special case", [design], "made of orthonormal columns", unit)
    for model in knowledge.models(premises.names)[:1]:
        if isinstance(model.response, Symbol) and premises.estimates:
            balance = Relation(Vector(ONE, "i", size).T * model.residual, "=", ZERO)
            said, facts = "the model has an intercept", (premises.as_estimated(Fact(balance)),)
            yield Premise("special case", f"holds if {said}", facts, conditions=(said,))


def codings(premises: Premises) -> Iterator[Premise]:
    """Rarer special cases, which matter only where nothing else speaks for a link."""
    x, size = Entry("x", (_I,)), premises.knowledge.size
    yield from _provided("special case", [x], "an indicator", (x**2, x))
    for total in (size, size - 1, ONE):
        moments = (Mean(x, "i", size), ZERO), (Sum(x**2, "i", ONE, size), total)
        yield from _provided("special case", [x], "standardised", *moments)


def degenerate_cases(premises: Premises) -> Iterator[Premise]:
    """Cases that an author may set down as an equation: a perfect fit, or a constant input."""
    for model in premises.knowledge.models(premises.names)[:1]:
        perfect = premises.as_estimated(Fact(Relation(model.response, "=", model.signal)))
        yield Premise("excuse", "it describes a perfect fit", (perfect,))
    for name in sorted(premises.reach.names & {"x", "y"}):
        constant = Fact(Relation(Entry(name, (_I,)), "=", Symbol("c_{0}")))
        yield Premise("excuse", f"it describes the case where all {name} are equal", (constant,))


def excuses(premises: Premises) -> Iterator[Premise]:
    """Grounds that prove nothing, but on which the author may have built."""
    knowledge = premises.knowledge
    recent = premises.related(knowledge.equations)[:2]
    for fact in premises.related(knowledge.doubted)[:3]:
        for others in ([], recent):
            reason = f"it follows from the false formula at {fact.place}"
            yield Premise("excuse", reason, (fact, *others))
    passing = knowledge.outline.equations.after(knowledge.position, 2, JUST_AHEAD)
    for fact in premises.related([*list(knowledge.settings)[-3:], *passing]):
        yield Premise("excuse", f"it holds if the equation at {fact.place} is in force", (fact,))
    for key, current in premises.reach.definitions.items():
        if wrong := knowledge.misdefinitions.get(key):
            reason = f"it follows from the false formula at {wrong.place}"
            yield Premise("excuse", reason, definitions={key: wrong})
        for other in (*knowledge.definitions.get(key, [])[::-1], *knowledge.next_definition(key)):
            if other.relation is not current.relation:
                reason = f"it holds with the definition at {other.place}, not with the latest"
                yield Premise("excuse", reason, definitions={key: other})
