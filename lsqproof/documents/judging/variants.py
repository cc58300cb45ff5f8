"""The ways in which a link can be understood: its readings, and the liberties that authors take."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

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
    rewritten,
    target_of,
)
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
_N = TypeVar("_N", bound=Node)


@dataclass(frozen=True)
class Variant:
    claim: Relation
    # What it is worth if the claim then holds.
    verdict: Literal["proved", "conditional", "undecided"] = "proved"
    notes: tuple[str, ...] = ()
    choice: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    change: Callable[[Expr], Expr | None] | None = None

    def applied(self, tree: _N) -> _N:
        tree = renamed(tree, self.aliases)
        return rewritten(tree, self.change) if self.change else tree


def variants(premises: Premises, readings: list[Relation]) -> Iterator[Variant]:
    first = readings[0]
    plain = Variant(first)
    liberal = _with_aliases(plain, premises)
    starts = [plain, *([liberal] if liberal else [])]
    for start in starts:
        for choice in premises.choices():
            variant = replace(start, choice=choice)
            if any(value in CUSTOMS[custom][1] for custom, value in choice.items()):
                notes = (*start.notes, "a name has one of its rarer meanings")
                variant = replace(variant, verdict="conditional", notes=notes)
            elif any(value not in premises.knowledge.customs[c] for c, value in choice.items()):
                notes = ("it holds with another convention than the rest follows",)
                variant = replace(variant, verdict="undecided", notes=notes)
            yield variant
    last = replace(starts[-1], choice=premises.choices()[0])
    for claim in readings[1:MOST_READINGS]:
        if _scopes(claim) == _scopes(first):
            yield replace(last, claim=claim, notes=(*last.notes, f"read as {unicode(claim)}"))
        else:
            note = f"the sums reach as far as in {unicode(claim)}"
            yield replace(last, claim=claim, verdict="conditional", notes=(*last.notes, note))
    kinds = premises.knowledge.kinds
    slopes = [n for n in first.walk() if isinstance(n, Derivative)]
    if rows := {
        n: n.T
        for n in slopes
        if kinds.of(n) in ("column", "matrix") and kinds.of(n.body) == "scalar"
    }:
        note = "a gradient is laid out as a row"
        yield replace(last, claim=rewritten(first, rows.get), notes=(*last.notes, note))
    trees = [first, *(fact.relation for fact in premises.reach.definitions.values())]
    if any(isinstance(n, Sum | Product) and n.low is ZERO for tree in trees for n in tree.walk()):
        note = "a sum from 0 runs once over the sample"
        yield replace(last, change=_from_one, verdict="conditional", notes=(*last.notes, note))
    if sized := {n: Identity() for n in first.walk() if isinstance(n, Identity) and n.size}:
        note = "it holds if the identity matrix has another size than the one written"
        yield replace(last, claim=rewritten(first, sized.get), verdict="undecided", notes=(note,))
    if typos := _typos(first, premises):
        note = "; ".join(
            f"{unicode(a)} appears from nowhere: a typo for {unicode(b)}?" for a, b in typos.items()
        )
        yield replace(last, claim=rewritten(first, typos.get), verdict="undecided", notes=(note,))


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
    trees = [claim, *(fact.relation for fact in reach.definitions.values())]
    names = names_in(*trees)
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
    return replace(variant, aliases=aliases, notes=tuple(pairs))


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
        known = premises.knowledge.reach([other], {}, {}).ground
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
