"""An objective that weighs its parts by plain numbers or by its data, which it takes as pure.

`\\sum (y_i - b x_i)^2 + 2 b^2` survives neither a change of units nor a doubling of the sample, and
nor does anything that follows from it.
"""

from lsqproof.documents.rules.dimensions.naming import defined
from lsqproof.documents.rules.dimensions.squares import is_sum_of_squares, unscaled
from lsqproof.documents.rules.findings import Document
from lsqproof.notation.customs import customary
from lsqproof.notation.editing import replaced
from lsqproof.notation.nodes import Extremum
from lsqproof.proof.expressions import ONE, Apply, Expr, Sum
from lsqproof.semantics.binding.roles import Bound
from lsqproof.semantics.discourse import Line
from lsqproof.semantics.models import residuals
from lsqproof.semantics.names import is_call, is_running, leaves, terms_of


def penalised_lines(document: Document) -> set[Line]:
    """From such an objective up to the next of another kind."""
    found, penalised = set(), False
    for bound, _ in document:
        if (objective := _posed(bound)) and any(residuals(objective)):
            terms = [term for negated, term in terms_of(unscaled(objective)) if not negated]
            penalised = sum(map(_is_loss, terms)) > 1 or any(map(_is_weighted_by_data, terms))
        if penalised:
            found.add(bound.line)
    return found


def _posed(bound: Bound) -> Expr | None:
    line = bound.line
    if best := next((tree for tree in line.trees if isinstance(tree, Extremum)), None):
        return best.body
    if (definition := defined(bound)) and bound.roles[0].gives_meaning:
        name, formula = definition
        asked = line.minimised or "minimise" in bound.wording.cues
        if asked or isinstance(name, Apply) or customary(name.name, "objective"):
            return formula
    return None if line.signs or "minimise" not in bound.wording.cues else line.tree(0)


def _is_weighted_by_data(term: Expr) -> bool:
    """As `\\sum (y_i - b x_i)^2 / x_i` is."""
    gaps = list(residuals(term)) if isinstance(unscaled(term), Sum) else []
    weights = replaced(term, dict.fromkeys(gaps, ONE))
    return not set(filter(is_running, leaves(weights))).isdisjoint(
        x for gap in gaps for x in leaves(gap)
    )


def _is_loss(term: Expr) -> bool:
    """Squares or absolute values, with no name for a strength that could carry their units."""
    body = unscaled(term)
    weighted = isinstance(body, Sum) and any(residuals(body))
    return weighted or is_sum_of_squares(body) or is_call(body, "abs", "norm1")
