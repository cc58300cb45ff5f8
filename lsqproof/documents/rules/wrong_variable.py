"""wrong-variable: a derivative by something that neither its function nor its value has.

`\\partial L / \\partial x = 2 X^T (X w - y)` is the derivative by w, and the derivative by `w_j`
cannot be `\\sum_i e_i x_i`, which is the same for every j.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from lsqproof.documents.rules.findings import Document, Finding
from lsqproof.documents.rules.indexing import Usage, Written, once_each, usage_of
from lsqproof.documents.rules.outline import Part, Parts, everything, letters_in, terms_in
from lsqproof.notation.customs import customary
from lsqproof.notation.names import stem


def wrong_variable(document: Document) -> Iterator[Finding]:
    return once_each(_slips(usage_of(document)))


def _stems(parts: Parts) -> set[str]:
    return {stem(part.text) for part in everything(parts) if part.is_letter}


def _derivative(side: Parts) -> tuple[Part, Parts] | None:
    """The variable and the function, if the side is a first derivative."""
    if side[0].text == r"\nabla" and len(side[0].below) == 1:
        return side[0].below[0], side[1:]
    if side[0].text == r"\frac" and len(side[0].inside) == 2:
        top, bottom = (part.inside for part in side[0].inside)
        if top and len(bottom) == 2 and top[0].text == bottom[0].text == r"\partial":
            return bottom[1], (*top[1:], *side[1:])
    return None


def _slips(usage: Usage) -> Iterator[tuple[Hashable, Finding]]:
    made_of: dict[str, set[str]] = defaultdict(set)
    for written in usage.rows:
        if written.sides[1:] and written.sides[0] and written.sides[0][0].is_letter:
            made_of[stem(written.sides[0][0].text)].update(*map(_stems, written.sides))
    for written in usage.rows:
        if not (written.is_equation and written.layout.is_clear):
            continue
        if found := _absent(written, made_of) or _same_for_all(usage, written):
            yield found[1], written.finding(found[0], "wrong-variable", found[1])


def _absent(written: Written, made_of: dict[str, set[str]]) -> tuple[int, str] | None:
    if not (found := _derivative(written.sides[0])) or not found[0].is_letter:
        return None
    variable, known = stem(found[0].text), _stems(found[1])
    while more := set().union(*(made_of.get(name, ()) for name in known)) - known:
        known |= more
    value = _stems(written.sides[1])
    # A name that is defined may be a step of the chain rule, or gather the parameters.
    if variable in known | value or variable in made_of or not (value and value <= known):
        return None
    return 1, f"the derivative is by `{found[0]}`, which neither the function nor its value has"


def _same_for_all(usage: Usage, written: Written) -> tuple[int, str] | None:
    """A derivative by one coefficient, or its update, whose data lack that coefficient's index."""
    left = written.sides[0]
    derivative = _derivative(left)
    variable = derivative[0] if derivative else left[0]
    counters = [part.text for part in variable.below if usage.is_counter(part.text)]
    if len(variable.below) != 1 or not counters or not customary(variable.text, "coefficient"):
        return None
    for side, parts in enumerate(written.sides[1:], 1):
        terms = terms_in(parts)
        rest = [x for x in terms if [part.text for part in x] != [variable.text]]
        updated = len(left) == 1 and len(rest) < len(terms) and not customary(counters[0], "time")
        letters = letters_in([part for term in rest for part in term])
        has_data = any(customary(name, "input") for name in letters)
        if (derivative or updated) and has_data and counters[0] not in letters:
            return (
                side,
                f"this is for `{variable}`, but none of its data has the index {counters[0]}",
            )
    return None
