"""unused-index: a sum or product whose terms have another index in place of its own.

`\\sum_{k=1}^n y_i` never uses k, `\\sum r_1^2` holds only a numbered term, and
`\\sum_{i=1}^n (y - b x)^2` has no index at all.
"""

from collections.abc import Hashable, Iterator

from lsqproof.documents.rules.findings import Document, Finding
from lsqproof.documents.rules.indexing import (
    Mention,
    Operator,
    Usage,
    Written,
    once_each,
    usage_of,
)
from lsqproof.documents.rules.outline import letters_in
from lsqproof.notation.customs import customary


def unused_index(document: Document) -> Iterator[Finding]:
    return once_each(_slips(usage_of(document)))


def _slips(usage: Usage) -> Iterator[tuple[Hashable, Finding]]:
    for written in usage.rows:
        outside = {(str(m.part), m.side) for m in written.mentions if not m.under}
        for op in (op for op in written.operators if not op.used):
            sure = False
            if stray := _other_index(usage, op):
                sure = bool(op.low) and _is_unbound(usage, written, op, stray)
                reason = f"the {op.noun} runs over {op.index}, but its terms have "
                reason += f"`{stray.part}` and no {op.index}"
            elif stray := _numbered(usage, written, op):
                reason = f"every term of the {op.noun} has the same `{stray.part}`, "
                reason += "with a number where the index belongs"
            elif stray := _unindexed(usage, written, op):
                reason = f"the {op.noun} runs over {op.index}, but nothing in it has that index, "
                reason += f"not even `{stray.part}`"
            else:
                continue
            # `\sum_{j=1}^n x_i = n x_i` means what it says.
            beside = (op.side - 1, op.side + 1)
            whole = any((str(stray.part), k) in outside for k in beside)
            counted = any((op.high, k) in outside for k in beside)
            inner = stray.under[-1] is not op
            if not (counted if inner else whole and (counted or op.divisors or not op.high)):
                key = op.index, stray.part.indexes
                yield key, written.finding(op.side, "unused-index", reason, sure, (stray.part,))


def _other_index(usage: Usage, op: Operator) -> Mention | None:
    # `\sum_n x_i` may name the size, and `\sum_x` a set of values.
    if not op.index or not (op.part.below[1:] or usage.is_counter(op.index)):
        return None
    # The i of `\sum_{j=1}^{n_i}` is that of a group, whose members are being counted.
    limits = (*op.part.below, *op.part.above)
    taken = {op.index}.union(*(letters_in(part.below) for part in limits))
    for mention in (m for m in op.summand if not m.is_mean and op in m.reach):
        # An inner sum over a set may depend on the outer index in ways that do not show.
        binding = [x for x in mention.under if not x.high and x is not op]
        binding += mention.reach[: mention.reach.index(op)]
        if op.index not in usage.indexed[mention.name]:
            binding += (x for x in mention.under if x is not op)
        for index in mention.part.indexes:
            bound = index in taken or any(index in x.letters or not x.letters for x in binding)
            if not bound and (usage.is_counter(index) or index == op.high):
                return mention
    return None


def _is_unbound(usage: Usage, written: Written, op: Operator, stray: Mention) -> bool:
    """Whether the index of the terms means nothing here. One `c_n` may be meant n times."""
    several = len({m.name for m in op.summand if op.high in m.part.indexes}) > 1
    indexes = [x for x in stray.part.indexes if (several if x == op.high else usage.is_counter(x))]
    return any(written.is_alone(index, op.side) for index in indexes)


def _numbered(usage: Usage, written: Written, op: Operator) -> Mention | None:
    """With no `x_i` anywhere, `\\sum x_1 y` is short for a sum over the first variable."""
    names = [mention for mention in op.summand if not mention.is_mean]
    if (
        (op.letters and not op.index)
        or any(map(usage.counters, names))
        or not written.layout.is_clear
    ):
        return None
    for mention in (m for m in names if m.part.indexes == ("1",) and not m.generic):
        runs = any(map(usage.is_counter, usage.indexed[mention.name]))
        if runs and usage.is_lone_first(mention, written):
            return mention
    return None


def _unindexed(usage: Usage, written: Written, op: Operator) -> Mention | None:
    """`\\sum x^2` is shorthand, but one who writes out the limits means to use the index."""
    if not (op.low and written.layout.is_clear):
        return None
    names = [m for m in op.summand if not m.is_mean and not m.generic]
    data = [m for m in names if customary(m.name, "data")]
    spelled = {m.name for m in written.mentions if m.under and m.part.indexes == (op.index,)}
    errors = [m for m in names if customary(m.name, "misfit") and op.index in usage.indexed[m.name]]
    others = [m for m in names if m.name in spelled - written.layout.variables]
    return next(iter(data + errors + others), None)
