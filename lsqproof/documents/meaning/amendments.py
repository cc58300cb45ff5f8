"""Changes to what was read that only the whole document can justify."""

from collections.abc import Callable
from dataclasses import replace

from lsqproof.documents.meaning.names import is_running, leaves, moments
from lsqproof.documents.meaning.statements import DEFINING, Side, Statement
from lsqproof.notation.editing import replaced, rewritten
from lsqproof.proof.expressions import ZERO, Apply, Call, Entry, Expr, Mean, Number, Symbol

_Change = Callable[[Expr], Expr | None]


def amend(statements: list[Statement]) -> None:
    _name_entries(statements)
    _write_out_predictors(statements)
    for statement in statements:
        _read_moments_as_sample(statement)
        statement.links = [
            replace(link, left=statement.sides[k], right=statement.sides[k + 1])
            for k, link in enumerate(statement.links)
        ]


def _changed(sides: list[Side], change: _Change) -> list[Side]:
    return [replace(s, readings=tuple(rewritten(t, change) for t in s.readings)) for s in sides]


def _name_entries(statements: list[Statement]) -> None:
    """`β_0` and `β_1` are names of their own, where `x_1` is a term of `x_i`.

    And `\\bar{X}` is the mean of `x_i` if there is no `X_i`.
    """
    nodes = {node for statement in statements for tree in statement.trees for node in tree.walk()}
    entries = [node for node in nodes if isinstance(node, Entry)]
    sequences = {entry.name for entry in entries if is_running(entry)}
    sequences -= {e.name for e in entries if e.indexes == (ZERO,) and e.name not in ("x", "y")}
    unbarred = (child for node in nodes if not isinstance(node, Mean) for child in node.children)
    terms = {child.name for child in unbarred if isinstance(child, Entry)}
    barred = {n.body.name for n in nodes if isinstance(n, Mean) and isinstance(n.body, Entry)}
    miscased = {name for name in barred - terms if name.swapcase() in terms}

    def change(node: Expr) -> Expr | None:
        match node:
            case Entry(name, indexes) if name in miscased:
                return Entry(name.swapcase(), indexes)
            case Entry(name, (Number(place),)) if name not in sequences or place == 0:
                return Symbol(f"{name}_{{{place}}}")
        return None

    for statement in statements:
        statement.sides = _changed(statement.sides, change)
        statement.facts = tuple(rewritten(fact, change) for fact in statement.facts)


def _write_out_predictors(statements: list[Statement]) -> None:
    """Replace `f(x_i)` by its formula, which shows whether `x_i` is a number or a vector."""
    predictors: dict[str, tuple[Apply, Expr]] = {}

    def change(node: Expr) -> Expr | None:
        match node:
            case Apply(name, (argument, *rest)) if name in predictors and is_running(argument):
                head, body = predictors[name]
                variable, *others = head.arguments
                return replaced(body, {variable: argument}) if others == rest else None
        return None

    for statement in statements:
        kept = 0  # the left side of a definition stays
        match statement.sides[0].readings if statement.links else ():
            case [Apply(name, (Symbol() | Entry() as x, *_)) as head, *_] if (
                statement.links[0].sign in DEFINING
            ):
                kept, bodies = 1, [tree for tree in statement.trees[1:] if x in leaves(tree)]
                if bodies and name not in ("p", "P"):  # which are densities
                    predictors[name] = head, bodies[-1]
                elif not is_running(x):
                    predictors.pop(name, None)
        if predictors:
            statement.sides[kept:] = _changed(statement.sides[kept:], change)


def _read_moments_as_sample(statement: Statement) -> None:
    """In a slope `Cov(x, y) / Var(x)`, the moments are those of the sample."""

    def change(node: Expr) -> Expr | None:
        match node:
            case Call("Var" | "Cov", parts) if set(parts) <= set(map(Symbol, "xyXY")):
                letters = "".join(sorted({name.lower() for name in node.names}))
                return Symbol("s_{xy}") if letters == "xy" else Symbol(f"s_{{{letters}}}") ** 2
        return None

    slope = Symbol("s_{xy}") / Symbol("s_{x}") ** 2
    if any(rewritten(tree, change) is slope for tree in statement.trees if moments(tree)):
        statement.sides = _changed(statement.sides, change)
