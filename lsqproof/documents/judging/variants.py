"""The ways in which a link can be understood: its readings, and the liberties that authors take."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Literal, TypeVar

from lsqproof.documents.judging.premises import Premises
from lsqproof.documents.meaning.conventions import CUSTOMS
from lsqproof.documents.meaning.names import (
    Leaf,
    base,
    has_derivative,
    is_running,
    leaves,
    names_in,
    renamed,
    target_of,
)
from lsqproof.notation.editing import replaced, rewritten
from lsqproof.notation.terminal import unicode
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Add,
    Apply,
    Derivative,
    Entry,
    Expr,
    Identity,
    Mean,
    Neg,
    Node,
    Product,
    Relation,
    Sum,
    Symbol,
)

MOST_READINGS = 8
Worth = Literal["proved", "conditional", "undecided"]
_N = TypeVar("_N", bound=Node)


@dataclass(frozen=True)
class Variant:
    claim: Relation
    verdict: Worth = "proved"  # if the claim then holds
    notes: tuple[str, ...] = ()
    choice: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    change: Callable[[Expr], Expr | None] | None = None
    mends: int = 0  # how much carelessness it mends

    def applied(self, tree: _N) -> _N:
        tree = renamed(tree, self.aliases)
        return rewritten(tree, self.change) if self.change else tree

    def noting(self, note: str, verdict: Worth = "proved", **changes: Any) -> Variant:
        return replace(self, notes=(*self.notes, note), verdict=verdict, **changes)


def variants(premises: Premises, readings: list[Relation]) -> Iterator[Variant]:
    first, choices = readings[0], premises.choices()
    starts = [Variant(first), *filter(None, [_with_aliases(Variant(first), premises)])]
    for start, choice in product(starts, choices):
        variant = replace(start, choice=choice)
        if any(value in CUSTOMS[custom][1] for custom, value in choice.items()):
            yield variant.noting("a name has one of its rarer meanings", "conditional")
        elif any(value not in premises.knowledge.customs[c] for c, value in choice.items()):
            yield variant.noting("it holds by another convention than the rest", "undecided")
        else:
            yield variant
    last = replace(starts[-1], choice=choices[0])
    for claim in readings[1:MOST_READINGS]:
        if _scopes(claim) == _scopes(first):
            yield last.noting(f"it is read as {unicode(claim)}", claim=claim, mends=0)
        elif not any(map(_sums_each_term, _differing(first, claim))):
            note = f"the sums reach as far as in {unicode(claim)}"
            yield last.noting(note, "conditional", claim=claim, mends=0)
    yield from _liberties(last, premises)


def _liberties(variant: Variant, premises: Premises) -> Iterator[Variant]:
    claim, kinds = variant.claim, premises.knowledge.kinds
    nodes = [node for tree in premises.trees for node in tree.walk()]
    slopes = [n for n in claim.walk() if isinstance(n, Derivative) and kinds.of(n.body) == "scalar"]
    if rows := [slope for slope in slopes if kinds.of(slope) != "scalar"]:
        turned = replaced(claim, {slope: slope.T for slope in rows})
        yield variant.noting("a gradient is laid out as a row", claim=turned, mends=0)
    if any(isinstance(node, Sum | Product) and node.low is ZERO for node in nodes):
        note = "a sum from 0 runs once over the sample"
        yield variant.noting(note, "conditional", change=_from_one, mends=2)
    weighted = any(
        is_running(x) and x.name == "w" for x in (*premises.reach.ground, *premises.siblings())
    )
    if weighted and any(isinstance(node, Mean) for node in nodes):
        yield variant.noting("a bar is a weighted mean", "conditional", change=_weighted, mends=0)
    if sized := [node for node in claim.walk() if isinstance(node, Identity) and node.size]:
        note = "it holds if the identity matrix has another size than the one written"
        loose = replaced(claim, dict.fromkeys(sized, Identity()))
        yield variant.noting(note, "undecided", claim=loose, mends=0)
    if typos := _typos(claim, premises):
        notes = (
            f"{unicode(a)} appears from nowhere: a typo for {unicode(b)}?" for a, b in typos.items()
        )
        yield variant.noting(" ".join(notes), "undecided", claim=replaced(claim, typos), mends=3)


def _weighted(node: Expr) -> Expr | None:
    if not isinstance(node, Mean):
        return None
    weight = Entry("w", (Symbol(node.index),))
    return Sum(weight * node.body, node.index, ONE, node.size) / Sum(
        weight, node.index, ONE, node.size
    )


def _differing(first: Relation, other: Relation) -> list[Expr]:
    return [a for a, b in ((first.left, other.left), (first.right, other.right)) if a is not b]


def _sums_each_term(side: Expr) -> bool:
    """Whether the author gives terms a Σ of their own, so that a term without one is outside."""
    totals = [node for node in side.walk() if isinstance(node, Add)]
    summed = [[any(isinstance(n, Sum) for n in term.walk()) for term in t.terms] for t in totals]
    return any(sum(flags) > 1 for flags in summed)


def _scopes(claim: Relation) -> list[int]:
    bodies = [node.body for node in claim.walk() if isinstance(node, Sum)]
    return sorted(len(body.terms) for body in bodies if isinstance(body, Add))


def _from_one(node: Expr) -> Expr | None:
    if not isinstance(node, Sum | Product) or node.low is not ZERO:
        return None
    high = node.high
    if isinstance(high, Add) and high.terms[1:] == (Neg(ONE),):
        high = high.terms[0]
    return replace(node, body=rewritten(node.body, _from_one), low=ONE, high=high)


def _with_aliases(variant: Variant, premises: Premises) -> Variant | None:
    """One name for two that differ by a hat, by case, or as n does from N."""
    claim, kinds, reach = variant.claim, premises.knowledge.kinds, premises.reach
    trees, names = premises.trees, premises.names
    aliases = {}
    functional = has_derivative(claim) or any(isinstance(leaf, Apply) for leaf in leaves(claim))
    for name in filter(premises.knowledge.is_parameter, names):
        sides = [names_in(claim.left), names_in(claim.right)]
        together = any({name, base(name)} <= side for side in sides) and not has_derivative(claim)
        defined = any(
            target_of(side) and name not in side.names and base(name) not in side.names
            for side in (claim.left, claim.right)
        )
        if (
            base(name) in names - {name}
            and not together
            and not premises.is_random
            and (functional or defined)
        ):
            aliases[name] = base(name)
    for leaf in reach.ground:
        upper = leaf.name.upper()
        if leaf.name in ("x", "y", "u") and upper in names and kinds.known.get(upper) != "matrix":
            aliases[leaf.name] = upper
    if {r"\epsilon", r"\varepsilon"} <= names:
        aliases[r"\epsilon"] = r"\varepsilon"
    lengths: dict[str, dict[str, None]] = {}
    for node in (node for tree in trees for node in tree.walk() if isinstance(node, Sum | Mean)):
        high = node.high if isinstance(node, Sum) else node.size
        for entry in leaves(node.body):
            if (
                isinstance(high, Symbol)
                and isinstance(entry, Entry)
                and entry.indexes == (Symbol(node.index),)
            ):
                lengths.setdefault(entry.name, {})[high.name] = None
    for first, *others in lengths.values():
        aliases |= {other: first for other in others if first not in aliases}
    if not aliases:
        return None
    pairs = (f"{unicode(Symbol(a))} and {unicode(Symbol(b))} are one" for a, b in aliases.items())
    return replace(variant, aliases=aliases, notes=tuple(pairs), mends=1)


def _folded(leaf: Leaf) -> str:
    """A subscript as it looks at a glance."""
    name, _, label = leaf.name.partition("_")
    if isinstance(leaf, Entry):
        label += "".join(name for index in leaf.indexes for name in index.names)
    label = re.sub(r"\\mathrm|[{}]", "", label).lower().translate(str.maketrans("0l", "o1"))
    return f"{name}_{label}" if label else name


def _typos(claim: Relation, premises: Premises) -> dict[Expr, Expr]:
    found: dict[Expr, Expr] = {}
    ground = list(premises.reach.ground)
    for side, other in ((claim.right, claim.left), (claim.left, claim.right)):
        known = premises.knowledge.reach([other]).ground
        for leaf in leaves(side):
            if (
                leaf in ground
                and leaf not in known
                and not is_running(leaf)
                and leaf not in found.values()
            ):
                twins = (x for x in known if x is not leaf and _folded(x) == _folded(leaf))
                if (twin := next(twins, None)) and "_" in _folded(leaf) and twin not in found:
                    found[leaf] = twin
    return found
