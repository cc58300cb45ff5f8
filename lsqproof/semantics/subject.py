"""Which lines are far from any least squares.

Other mathematics has its own notation: `e^t` is no transpose there, and `f` is defined anew in
every example. What the setting seems to say of such a line is too often wrong to accuse it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache

from lsqproof.notation.customs import customary
from lsqproof.proof.expressions import Add, Entry, Expr, Mean, Node, Sum
from lsqproof.semantics.discourse import Line, Sentence
from lsqproof.semantics.models import residuals
from lsqproof.semantics.names import inverted_grams, is_call, is_hatted, leaves
from lsqproof.semantics.values import REMEMBERED

SHORT = 40  # lines of a text that is taken to say all that it means
REACH = 80  # lines, before and after a sign of the subject
ENOUGH = 3  # such signs, since a bar or a hat stands in any book
FOREIGN = "this is not about least squares, and its setting may not be understood"
_METHODS = {"squares", "other", "origin", "likelihood"}


def foreign_lines(sentences: Sequence[Sentence]) -> set[Line]:
    lines: list[Line] = []
    signs: list[int] = []
    for sentence in sentences:
        methods = {cue.name for cue in sentence.cues if cue.group == "method"} & _METHODS
        signs += [len(lines)] * (ENOUGH if "squares" in methods else len(methods))
        for line in sentence.lines:
            signs += [len(lines)] * any(map(_is_statistical, line.trees))
            lines.append(line)

    def is_near(k: int) -> bool:
        return bisect_right(signs, k + REACH) - bisect_left(signs, k - REACH) >= ENOUGH

    return {line for k, line in enumerate(lines) if len(lines) > SHORT and not is_near(k)}


@lru_cache(maxsize=REMEMBERED)
def _is_statistical(tree: Node) -> bool:
    """It has a Gram matrix inverted, squared differences, a noise, a mean or a fitted value."""
    for node in tree.walk():
        summed = isinstance(node, Sum) or is_call(node, "norm")
        squares = isinstance(node, Expr) and summed and any(residuals(node))
        mean = isinstance(node, Mean) and any(customary(x, "data") for x in node.body.names)
        last = node.terms[-1] if isinstance(node, Add) else None
        noisy = isinstance(last, Entry) and customary(last.name, "noise")
        if squares or mean or noisy or is_call(node, "Var", "Cov"):
            return True
    fitted = (x for x in leaves(tree) if is_hatted(x) and x.name.startswith(r"\hat"))
    return bool(inverted_grams(tree)) or any(
        customary(x.name, "response") or customary(x.name, "coefficient") for x in fitted
    )
