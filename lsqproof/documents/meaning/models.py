"""Recognise a linear model in an equation, a residual or a distribution."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from lsqproof.documents.meaning.kinds import Kinds, is_inverse
from lsqproof.documents.meaning.names import (
    base,
    has_derivative,
    is_running,
    leaves,
    moments,
    names_in,
)
from lsqproof.documents.meaning.statements import DEFINING, Statement
from lsqproof.documents.sources import Place
from lsqproof.notation.editing import replaced
from lsqproof.notation.names import stem
from lsqproof.proof.expressions import (
    ONE,
    Add,
    Apply,
    Call,
    Entry,
    Expr,
    Mul,
    Neg,
    Noise,
    Symbol,
    Vector,
)

_ERRORS = {r"\varepsilon", r"\epsilon"}
RESIDUALS = _ERRORS | {"e", "u", "U", "r", r"\xi"}
_NEVER_PARAMETERS = RESIDUALS | {r"\pi", r"\sigma", r"\lambda", r"\ell", *"nNsSxXyY"}
_I = Symbol("i")


@dataclass(frozen=True)
class Model:
    response: Symbol | Entry
    signal: Expr
    noise: Symbol | Entry | None
    parameters: tuple[Symbol, ...]
    place: Place | None  # None if it is only implied

    @cached_property
    def bases(self) -> set[str]:
        return {base(parameter.name) for parameter in self.parameters}

    @cached_property
    def residual(self) -> Expr:
        return self.response - self.signal


def is_response(leaf: Expr) -> bool:
    return isinstance(leaf, Symbol | Entry) and leaf.name in ("y", "Y")


def lifted(tree: Expr) -> Expr:
    """A formula in a general `x`, at the observation `x_i`."""
    changes: dict[Expr, Expr] = {Symbol(name): Entry(name, (_I,)) for name in "xX"}
    changes |= {node: ONE for node in tree.walk() if isinstance(node, Vector) and node.body is ONE}
    return replaced(tree, changes)


def _is_row(factor: Expr, kinds: Kinds) -> bool:
    return is_running(factor) and kinds.of(factor) != "scalar"


def unknowns(tree: Expr, kinds: Kinds) -> list[Symbol]:
    """The names that stand where the parameters of a linear model do."""
    found = [x for x in leaves(tree) if isinstance(x, Symbol) and kinds.of(x) == "scalar"]
    found = [x for x in found if stem(x.name) not in _NEVER_PARAMETERS]
    for node in tree.walk():
        if isinstance(node, Mul) or (isinstance(node, Call) and node.function == "inner"):
            factors = [f.arguments[0] if isinstance(f, Call) else f for f in node.children]
            if any(kinds.of(f) == "matrix" or _is_row(f, kinds) for f in factors):
                vectors = [
                    f for f in factors if isinstance(f, Symbol) and kinds.of(f) in ("column", "row")
                ]
                found += [f for f in vectors if stem(f.name) not in {"y", "Y", *RESIDUALS}]
    return [x for x in dict.fromkeys(found) if not x.name.startswith((r"\bar", r"\mathrm"))]


def stated_model(statement: Statement, kinds: Kinds) -> Model | None:
    for fact in statement.facts:
        if isinstance(fact, Noise) and is_response(fact.variable):
            return _linear(fact.variable, fact.mean, None, statement.place, kinds)
    signs = [link.sign for link in statement.links[:1] if link.left.readings]
    for right in statement.trees[1:] if signs and signs[0] in (*DEFINING, "approx", "sim") else ():
        if has_derivative(right) or moments(right) or any(map(is_inverse, right.walk())):
            break
        if model := _of_equation(statement.trees[0], right, statement.place, kinds):
            return model
    return None


def _of_equation(left: Expr, right: Expr, place: Place, kinds: Kinds) -> Model | None:
    if isinstance(left, Apply) and names_in(*left.arguments[:1]) == {"x"}:
        return _linear(Symbol("y"), right, None, place, kinds)
    if not isinstance(left, Symbol | Entry) or left.name in right.names:
        return None
    *rest, last = right.terms if isinstance(right, Add) else (right,)
    observed = base(left.name) in ("y", "Y")
    if (
        rest
        and isinstance(last, Symbol | Entry)
        and last.name in (RESIDUALS if observed else _ERRORS)
    ):
        return _linear(left, _total(rest), last, place, kinds)
    if observed and not names_in(right) & {"y", "Y"}:
        return _linear(left, right, None, place, kinds)
    return model_of_residual(right, place, kinds) if rest and is_response(rest[0]) else None


def model_of_residual(residual: Expr, place: Place | None, kinds: Kinds) -> Model | None:
    match residual:
        case Add((Symbol() | Entry() as response, *rest)) if is_response(response):
            signal = _total([term.body if isinstance(term, Neg) else Neg(term) for term in rest])
            return _linear(response, signal, None, place, kinds)
        case Add((*rest, Neg(Symbol() | Entry() as response))) if is_response(response):
            return _linear(response, _total(rest), None, place, kinds)
    return None


def _linear(
    response: Symbol | Entry,
    signal: Expr,
    noise: Symbol | Entry | None,
    place: Place | None,
    kinds: Kinds,
) -> Model | None:
    parameters = tuple(unknowns(signal, kinds))
    inputs = set(leaves(signal)) - set(parameters)
    if not parameters or not inputs or any(x.name.startswith(r"\bar") for x in inputs):
        return None
    response = replace(response, name=base(response.name))
    if is_running(response) or (isinstance(response, Symbol) and "matrix" in map(kinds.of, inputs)):
        return Model(response, signal, noise, parameters, place)
    if isinstance(response, Entry) or not names_in(lifted(signal)) - names_in(*parameters) <= {
        "x",
        "X",
    }:
        return None
    noise = Entry(noise.name, (_I,)) if noise else None
    return Model(Entry(response.name, (_I,)), lifted(signal), noise, parameters, place)


def in_matrices(model: Model, response: str, kinds: Kinds) -> Model | None:
    """`y_i = x_iᵀ β + ε_i`, for all observations at once."""
    match [leaf for leaf in leaves(model.signal) if leaf not in model.parameters], model.parameters:
        case [row], [coefficients] if _is_row(row, kinds):
            noise = Symbol(model.noise.name) if model.noise else None
            return replace(
                model, response=Symbol(response), signal=Symbol("X") * coefficients, noise=noise
            )
    return None


def _total(terms: list[Expr]) -> Expr:
    return Add(tuple(terms)) if len(terms) > 1 else terms[0]
