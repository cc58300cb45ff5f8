"""Follow the units of names down a document."""

from collections.abc import Collection, Iterator, Sequence

from lsqproof.documents.rules.dimensions.algebra import PURE
from lsqproof.documents.rules.dimensions.glossary import (
    Glossary,
    KnownUnits,
    family,
    is_root,
    is_spread,
    key_of,
)
from lsqproof.documents.rules.dimensions.measuring import Measure, is_ratio
from lsqproof.documents.rules.findings import Document
from lsqproof.notation.customs import CUSTOMS, customary
from lsqproof.notation.names import stem
from lsqproof.notation.nodes import Distribution
from lsqproof.proof.expressions import ZERO, Apply, Div, Expr, Mean, Node, Sum, Symbol
from lsqproof.semantics.binding.roles import Bound
from lsqproof.semantics.discourse import EQUALS
from lsqproof.semantics.models import LinearModel, residuals
from lsqproof.semantics.names import (
    Leaf,
    Named,
    factors_of,
    is_barred,
    is_call,
    is_derived,
    is_running,
    names_in,
    target_of,
    terms_of,
)


def glossaries(document: Document, written: Collection[Node]) -> Iterator[Glossary]:
    """One for each line. What was learnt ends with its section or its model."""
    families = {family(node.name) for node in written if isinstance(node, Named)}
    # A β₀ that multiplies something in a residual is no intercept.
    gaps = (gap for bound, _ in document for tree in bound.line.trees for gap in residuals(tree))
    slopes = {family(name) for gap in gaps for name in _factors_in(gap)}
    limits = (node.high.names for node in written if isinstance(node, Sum))
    sizes = CUSTOMS["count"].union(*limits) & CUSTOMS["size"]
    sections: dict[LinearModel, int] = {}
    setting: object = None
    for bound, _ in document:
        section = bound.scope.section
        # A model in unusual letters ends with its section, after which they are used again.
        models = [
            model
            for model in bound.scope.models
            if sections.setdefault(model, section) == section
            or customary(model.response.name, "response")
            if model.has_inputs
        ]
        if setting != (models, section):
            setting, glossary = (models, section), Glossary.of(models, families, slopes, sizes)
        if not (definition := defined(bound)):
            yield glossary
            continue
        target, formula = definition
        if _is_renewed(target, bound, glossary):
            glossary = glossary.knowing(target, None)
        yield glossary.knowing(target, KnownUnits(PURE)) if _is_pure(target, formula) else glossary
        if meaning := _learnt(target, bound, glossary):
            glossary = glossary.knowing(target, meaning)


def _factors_in(gap: Expr) -> Iterator[str]:
    for _, term in terms_of(gap):
        named = [x for x in factors_of(term) if isinstance(x, Named) and ZERO not in x.children]
        yield from (x.name for x in named if any(map(is_running, named)))


def defined(bound: Bound) -> tuple[Leaf, Expr] | None:
    """The name that the line starts with, and its formula."""
    line = bound.line
    first, second = line.tree(0), line.tree(1)
    target = target_of(first) if first and second and line.signs[0] in EQUALS else None
    return (target, second) if target and second else None


def _is_pure(target: Leaf, formula: Expr) -> bool:
    quotient = isinstance(formula, Div) and is_ratio(formula)
    named = isinstance(target, Named) and not is_barred(target.name)  # a weighted mean of z or t
    return quotient and named and customary(target.name, "pure ratio")


def _is_renewed(target: Leaf, bound: Bound, glossary: Glossary) -> bool:
    """Whether the line gives the name a meaning that may have other units."""
    observed = customary(target.name, "data") or customary(target.name, "noise")
    new_data = observed and not is_derived(target.name)
    new_method = "other" in bound.wording.cues and key_of(target) in glossary.modelled
    renewable = new_data or new_method or key_of(target) in glossary.learnt
    return renewable and bound.roles[0].gives_meaning


def _learnt(target: Leaf, bound: Bound, glossary: Glossary) -> KnownUnits | None:
    """A name that is defined as a statistic of the data keeps its units."""
    sides = bound.line.trees[:2]
    known = glossary.meaning(target) or is_spread(target) or customary(target.name, "data")
    if known or not is_statistical(sides[1:]):
        return None
    measure = Measure(sides, glossary)
    dimension = measure.equations.reduced(measure.of(target))
    settled = dimension.powers.keys() <= measure.scales and not measure.lost
    mistaken = _is_pure(target, sides[1]) and dimension != PURE
    return KnownUnits(dimension, bound.line.where) if settled and not mistaken else None


def is_statistical(sides: Sequence[Expr]) -> bool:
    """Other algebra is mostly of pure numbers."""
    gaps = names_in(*(gap for side in sides for gap in residuals(side)))
    misfit = any(customary(x, "response") for x in gaps) and not gaps <= CUSTOMS["data"]
    return misfit or any(_is_statistic(node) for side in sides for node in side.walk())


def _is_statistic(node: Node) -> bool:
    if isinstance(node, Symbol | Apply):
        labelled = customary(node.name, "centred sum") and "_" in node.name
        return is_root(node) or labelled or node.name.startswith(r"\mathrm")
    operators = ("E", "Var", "Cov", "norm", "frobenius", "transpose")
    if isinstance(node, Mean):  # a bar also marks a steady state, or a conjugate
        return not (CUSTOMS["data"] | CUSTOMS["perhaps data"]).isdisjoint(map(stem, node.names))
    return isinstance(node, Sum | Distribution) or is_call(node, *operators)
