"""An objective that is not quadratic: its first-order conditions, and no more."""

from contextlib import suppress
from dataclasses import replace

from lsqproof.derivation.algebra import TermAlgebra
from lsqproof.derivation.document import chain
from lsqproof.derivation.objectives.quadratic import Minimisation, NotQuadratic, Quadratic
from lsqproof.derivation.objectives.statement import define_objective, state_givens
from lsqproof.derivation.style import NoteStyle
from lsqproof.derivation.trees import Alphabet, less, negative, product, total, transposed
from lsqproof.derivation.writer import Writer
from lsqproof.errors import InputError
from lsqproof.notation.shapes import guess_shape
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Call,
    Declaration,
    Derivative,
    Div,
    Expr,
    Mul,
    Neg,
    Number,
    Pow,
    Sum,
    Symbol,
    call,
)

_CORNERS = ("abs", "sign", "norm1")


class _NoRule(Exception):
    pass


def write(problem: Minimisation, style: NoteStyle) -> Writer:
    alphabet = Alphabet([*problem.names, problem.name, "i"])
    Q = F = Symbol(problem.name or alphabet.fresh("Q J F"))
    writer = Writer(style, Q=Q)
    writer.vocabulary["parameters"] = writer.listed(problem.unknowns)
    state_givens(writer, problem)
    define_objective(writer, problem, Apply(Q.name, problem.unknowns), tree := problem.tree)

    writer.step("nonlinear", "gradient")
    if problem.constraints:
        F, multipliers = alphabet.symbol(r"L \Lambda"), []
        for constraint in problem.constraints:
            gap, multiplier = (
                less(constraint.left, constraint.right),
                alphabet.symbol(r"\lambda \mu \gamma \tau"),
            )
            shape = Declaration(multiplier.name, *(guess_shape(gap, problem.shapes) or (ONE, ONE)))
            problem = replace(problem, givens=(*problem.givens, *[shape] * (shape.rows is not ONE)))
            writer.suppose(*[shape] * (shape.rows is not ONE))
            multipliers.append(multiplier if shape.rows is ONE else shape)
            tree = total([tree, product(transposed(multiplier, problem.shapes), gap)])
        writer.say(
            "lagrangian.many" if multipliers[1:] else "lagrangian.one",
            multipliers=writer.listed(multipliers),
        )
        writer.define(chain(Apply(F.name, problem.unknowns), tree))
    with suppress(_NoRule):
        slopes = [chain(Derivative(F, u), _Slope(problem, u).tidy(tree)) for u in problem.unknowns]
        writer.say("chain")
        writer.show(*slopes)
        writer.keep("gradient")
    writer.say("conditions", F=F)
    writer.impose(*(chain(Derivative(F, unknown), ZERO) for unknown in problem.unknowns))
    writer.keep("conditions")
    calls = (node for node in tree.walk() if isinstance(node, Call) and node.function in _CORNERS)
    corners = any(node in problem.unknowns for whole in calls for node in whole.walk())
    writer.step("no_closed_form", "solution")
    writer.say("not_linear", "corners" if corners else "", "numerically")
    return writer


class _Slope:
    """The derivative of a scalar by one unknown, by the rules of a first course."""

    def __init__(self, problem: Minimisation, unknown: Expr) -> None:
        self.problem, self.unknown = replace(problem, constraints=()), unknown
        self.algebra = TermAlgebra(problem.shapes, problem.unknowns)

    def tidy(self, tree: Expr) -> Expr:
        slope = self.of(tree)
        inner = (
            c for node in slope.walk() if isinstance(node, Mul | Div | Pow) for c in node.children
        )
        return self.algebra.expanded(slope, kept={part for part in inner if isinstance(part, Add)})

    def of(self, tree: Expr) -> Expr:
        if self.unknown not in tree.walk():
            return ZERO
        if not self.algebra.is_scalar(self.unknown):
            with suppress(NotQuadratic, InputError):
                part = replace(self.problem, tree=tree + call("norm", self.unknown) ** 2)
                whole = Quadratic(replace(part, unknowns=(self.unknown,)))
                return whole.gradient(self.unknown, whole.parts[:-1])
        match tree:
            case _ if tree is self.unknown:
                return ONE
            case Add(terms):
                return total(map(self.of, terms))
            case Neg(body):
                return product(-ONE, self.of(body))
            case Sum(body):
                return replace(tree, body=self.of(body))
            case Mul(parts) if all(map(self.algebra.is_scalar, parts)):
                rest = ((*parts[:j], *parts[j + 1 :], self.of(p)) for j, p in enumerate(parts))
                return total(product(*each) for each in rest)
            case Div(top, bottom):
                first, second = (
                    product(ONE / bottom, self.of(top)),
                    product(top / bottom**2, self.of(bottom)),
                )
                return total([first, negative(second)])
            case Pow(base, Number(2)):
                return product(TWO, base, self.of(base))
            case Pow(base, exponent):
                lower = self.algebra.simplified(exponent - ONE)
                by_base = product(exponent, base**lower, self.of(base))
                return total([by_base, product(tree, call("log", base), self.of(exponent))])
            case Call("norm" | "frobenius"):
                return product(ONE / (TWO * tree), self.of_square(tree))
            case Call(function, (body,)) if self.algebra.is_scalar(body):
                outer = {"exp": tree, "log": ONE / body, "sqrt": ONE / (TWO * tree)}
                outer |= {
                    "sin": call("cos", body),
                    "cos": -call("sin", body),
                    "abs": call("sign", body),
                }
                if function in outer:
                    return product(outer[function], self.of(body))
        raise _NoRule

    def of_square(self, norm: Expr) -> Expr:
        try:
            whole = Quadratic(replace(self.problem, tree=norm**2))
        except (NotQuadratic, InputError):
            raise _NoRule from None
        return whole.gradient(self.unknown)
