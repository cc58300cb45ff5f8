"""What a reader of least squares takes for granted, stated as givens."""

from collections.abc import Iterator, Sequence

from lsqproof.notation.names import stem
from lsqproof.proof.expressions import (
    TWO,
    ZERO,
    Apply,
    Call,
    Declaration,
    Entry,
    Expr,
    Given,
    Node,
    Noise,
    Pow,
    Relation,
    Symbol,
    call,
)
from lsqproof.proof.statement.givens import unsquared

_NAMED_BY_CUSTOM = (r"\hat", r"\tilde", r"\bar", r"\mathrm", "S_", "s_")


def _nodes(claim: Relation, givens: Sequence[Given]) -> Iterator[Node]:
    return (node for tree in (claim, *givens) for node in tree.walk())


def defined_names(givens: Sequence[Given]) -> set[str]:
    lefts = (unsquared(g.left) for g in givens if isinstance(g, Relation) and g.sign == "=")
    return {left.name for left in lefts if isinstance(left, Symbol | Entry | Apply)}


def signs(claim: Relation, givens: Sequence[Given]) -> list[Relation]:
    """Weights and standard deviations are positive, unless a given says otherwise."""
    relations = [given for given in givens if isinstance(given, Relation)]
    settled = {given.name for given in givens if isinstance(given, Declaration)}
    for given in relations:
        bare = [side for side in given.children if isinstance(side, Symbol | Entry)]
        settled |= {side.name for side in bare if given.sign != "=" or side is given.left}
    nodes = list(_nodes(claim, givens))
    roots = {
        unsquared(given.left)
        for given in relations
        if given.sign == "=" and isinstance(given.left, Pow)
    }
    found = []
    for node in nodes:
        if isinstance(node, Entry) and node.name in ("w", r"\sigma") and len(node.indexes) == 1:
            if node.indexes[0].names and node.name not in settled and Symbol("w") not in nodes:
                found.append(Relation(Entry(node.name, (Symbol("i"),)), ">", ZERO))
        elif isinstance(node, Symbol) and node.name not in settled:
            if node is Symbol(r"\sigma") and node not in roots:
                found.append(Relation(node, ">", ZERO))
            elif (
                node in roots
                and stem(node.name) in ("s", r"\sigma")
                and _stands_unsquared(node, nodes)
            ):
                found.append(Relation(node, ">=", ZERO))
    return list(dict.fromkeys(found))


def _stands_unsquared(symbol: Symbol, nodes: list[Node]) -> bool:
    return any(symbol in node.children and node is not Pow(symbol, TWO) for node in nodes)


def with_noises(givens: Sequence[Given]) -> list[Given]:
    """`E[ε_i] = 0` with `Var(ε_i) = σ²` is a noise of which two moments are known."""
    means: dict[Expr, Relation] = {}
    for given in givens:
        if isinstance(given, Relation) and given.sign == "=" and isinstance(given.left, Call):
            means |= {given.left.arguments[0]: given} if given.left.function == "E" else {}
    defined = defined_names(givens)
    noises: dict[Given, Noise] = {}
    for variable, mean in means.items():
        if isinstance(variable, Symbol | Entry) and variable.name not in defined:
            spreads = [
                call("Var", variable),
                call("Cov", variable),
                call("Cov", variable, variable),
            ]
            if mean.right is ZERO:
                spreads += [call("E", variable**2), call("E", variable * variable.T)]
            for given in givens:
                if isinstance(given, Relation) and given.sign == "=" and given.left in spreads:
                    noises[given] = noises[mean] = Noise(variable, mean.right, given.right, False)
    return list(dict.fromkeys(noises.get(given, given) for given in givens))


def unexplained(claim: Relation, givens: Sequence[Given]) -> list[Expr]:
    """Names with a customary meaning that no given states."""
    mentioned = frozenset().union(
        *(
            g.names
            for g in givens
            if isinstance(g, Relation) and not isinstance(unsquared(g.left), Symbol | Entry | Apply)
        )
    )
    known = defined_names(givens) | mentioned
    leaves = (
        node for node in claim.walk() if isinstance(node, Symbol | Entry) and node.name not in known
    )
    return list(
        dict.fromkeys(
            leaf for leaf in leaves if leaf.name.startswith(_NAMED_BY_CUSTOM) or leaf.name == "e"
        )
    )
