"""missing-index: a name has lost its index, or has another, among names that keep theirs.

`\\sum (y - b x_i)^2` has y, and `e_i = y_i - \\hat y_1` has ŷ₁, where the formulas nearby give
that name the index of its neighbours. Between an observation and its prediction, as in
`y_i - w^T \\phi(x)`, no other formula is needed.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import product

from lsqproof.documents.rules.findings import Document, Finding
from lsqproof.documents.rules.indexing import (
    FAR,
    NEARBY,
    Mention,
    Usage,
    Written,
    near,
    note,
    once_each,
    usage_of,
)
from lsqproof.documents.rules.outline import letters_in
from lsqproof.documents.rules.predictions import Prediction, predictions
from lsqproof.notation.customs import customary

_MOST_NAMES = 12  # with one index, in a group whose pairs are counted
_GIVEN = (r"\mid", ";", r"\langle")  # beside these a plain letter is a variable or a vector


@dataclass(frozen=True)
class _Group:
    """Names that go through the values of one index together: a summand, or an equation."""

    written: Written
    index: str
    running: frozenset[str]
    odd: list[Mention]  # those without the index


def missing_index(document: Document) -> Iterator[Finding]:
    usage = usage_of(document)
    return once_each((*_Pairs(usage).slips(), *_in_predictions(usage)))


def _in_predictions(usage: Usage) -> Iterator[tuple[Hashable, Finding]]:
    """An observation and its prediction are of one sample, whatever other formulas have."""
    for written in usage.rows:
        for prediction in predictions(usage, written):
            if found := _unmatched(usage, prediction):
                odd, indexed = found
                reason = f"`{odd.part}` lacks the index {prediction.index} of `{indexed.part}`, "
                reason += "though both are of one sample"
                yield (
                    str(odd.part),
                    written.finding(odd.side, "missing-index", reason, at=(odd.part,)),
                )


def _unmatched(usage: Usage, prediction: Prediction) -> tuple[Mention, Mention] | None:
    """The name that lacks the index, and one that has it."""
    observed, index = prediction.observed, prediction.index
    is_response = customary(observed.name, "response")
    for term in prediction.terms:
        fitted = [m for m in term.mentions if term.is_name and customary(m.name, "response")]
        weighted = any(customary(m.name, "coefficient") for m in term.mentions)
        for mention in (*term.inputs, *(fitted if is_response else ())):
            # `Y_i^x` is the outcome that the value x would bring about.
            if mention.name == observed.name or mention.name in letters_in(observed.part.above):
                continue
            if not observed.part.indexes:
                varies = observed.name in prediction.written.layout.variables
                if is_response and index in mention.part.indexes and not varies:
                    return observed, mention
            elif index not in term.letters and not _is_entry(mention, prediction):
                # The x of `b_i - a x` may be the unknown, so two things must show it to be data.
                runs = any(map(usage.is_counter, usage.indexed[mention.name]))
                signs = is_response, runs, weighted or fitted, runs and observed.under
                if sum(map(bool, signs)) > 1:
                    return mention, observed
    return None


def _is_entry(mention: Mention, prediction: Prediction) -> bool:
    """The `x_j` of `y(x_n) = \\sum_j w_j x_j` is an entry of that argument."""
    kin = (m for m in prediction.written.mentions if m.name == mention.name)
    is_argument = any(m.owner and not m.under and prediction.index in m.part.indexes for m in kin)
    return is_argument and any(op.index in mention.part.indexes for op in mention.under)


def _groups(usage: Usage, written: Written) -> Iterator[_Group]:
    summands = [(op.index, op.summand) for op in written.operators]
    for stated, mentions in summands or [("", written.mentions)]:
        counts = Counter(i for m in mentions if not m.generic for i in usage.counters(m))
        if index := stated or max(
            counts, key=lambda i: (counts[i], written.letters[i]), default=""
        ):
            running = frozenset(m.name for m in mentions if index in m.part.indexes)
            odd = [m for m in mentions if index not in m.part.indexes and not m.generic]
            if 0 < len(running) <= _MOST_NAMES:
                yield _Group(written, index, running, odd)


class _Pairs:
    """Where names share an index, and where each goes without it."""

    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self.groups = [group for written in usage.rows for group in _groups(usage, written)]
        self.paired: dict[tuple[str, str], list[Written]] = defaultdict(list)
        self.apart: dict[str, list[Written]] = defaultdict(list)
        for group in self.groups:
            for pair in product(group.running, group.running):
                note(self.paired[pair], group.written)
            for mention in group.odd:
                note(self.apart[str(mention.part)], group.written)

    def slips(self) -> Iterator[tuple[Hashable, Finding]]:
        for group in self.groups:
            written = group.written
            if not (written.operators or (written.is_equation and written.layout.is_clear)):
                continue
            for shown, mention in {str(m.part): m for m in reversed(group.odd)}.items():
                needed = self.needed(group, mention) * len(near(self.apart[shown], written))
                twins = self.twins(group, mention) if needed else set()
                sure = bool(needed) and self.is_unbound(group, mention)
                reason = f"`{shown}` lacks the index {group.index} of the names beside it, "
                if needed and len(twins) >= needed:
                    reason += f"though it goes with them at {written.nearest(twins)}"
                elif sure:
                    reason += "and nothing says what its own index is"
                else:
                    continue
                yield (
                    shown,
                    written.finding(mention.side, "missing-index", reason, sure, (mention.part,)),
                )

    def is_unbound(self, group: _Group, mention: Mention) -> bool:
        """The j of `y = \\sum_k x_k b_j` means nothing. With `= 0` it might be any j."""
        written, counters = group.written, self.usage.counters(mention)
        stated = any(op.index == group.index for op in mention.under)
        named = mention.side > 0 and any(m.side == 0 for m in written.mentions)
        return stated and named and any(written.is_alone(x, mention.side) for x in counters)

    def twins(self, group: _Group, mention: Mention) -> set[Written]:
        """The rows in which the name has the index of those that are beside it here."""
        written, name, before = group.written, mention.name, mention.before
        # Nobody would leave the `b_j` of `\sum_k x_k b_j` inside the sum.
        factor = mention.under and before and before.is_letter and group.index in before.indexes
        # The y of `\sum (u_i \cdot y) u_i` is a vector, but that of `y - b x_i` is not.
        added = all(x is None or x.text in ("+", "-") for x in (before, mention.after))
        response = customary(name, "response") and (added or not mention.is_plain)
        misindexed = mention.under and len(mention.part.indexes) == 1
        if response or misindexed or (factor and self.usage.counters(mention)):
            return set(near(self.usage.indexed[name].get(group.index, ()), written, FAR))
        rows = [set(near(self.paired.get((name, x), ()), written, FAR)) for x in group.running]
        # A coefficient goes with x in `\sum b_j x_j`, but never with both x and y.
        some = mention.under and customary(name, "data")
        return set.union(*rows) if some else set.intersection(*rows)

    def needed(self, group: _Group, mention: Mention) -> int:
        """How many such rows it takes for each in which the index is missing; 0 if none do."""
        usage, written, indexes = self.usage, group.written, mention.part.indexes
        if mention.name in group.running and not _is_apart(mention):
            return 0
        if mention.is_plain:
            return _needed_if_plain(usage, group, mention)
        if indexes == ("1",):
            kin = Counter(m.part.indexes for m in written.mentions if m.name == mention.name)
            among_running = mention.under and kin.keys() == {indexes, (group.index,)}
            lone = usage.is_lone_first(mention, written) or (
                among_running and all(op.low != "2" for op in written.operators)
            )
            return int(bool(lone) and kin[indexes] == 1)
        if len(indexes) != 1 or mention.name in group.running:
            return 0
        if any(op.high == indexes[0] and op.index == group.index for op in mention.under):
            # The last term, which a formula that means it also has elsewhere.
            return int(sum(indexes[0] in m.part.indexes for m in written.mentions) == 1)
        if not usage.is_counter(indexes[0]):
            return 0
        # `y_i = x_j` may say that two terms are equal.
        computed = mention.under or len(group.running) > 1 or (mention.side and mention.group[1:])
        return int(bool(computed) and written.letters[indexes[0]] == 1)


def _is_apart(mention: Mention) -> bool:
    """`x_i - x` and `K(x_i, x)` set the data against one point."""
    kin = sum(part.text == mention.name for part in mention.group) > 1
    return bool(mention.under) and not (kin or mention.owner)


def _needed_if_plain(usage: Usage, group: _Group, mention: Mention) -> int:
    written, name = group.written, mention.name
    if (mention.under and name in written.layout.variables) or mention.is_whole:
        return 0
    if any(written.letters[mark] for mark in _GIVEN) or (written.letters["|"] % 2):
        return 0
    if mention.owner and any(part.text == "," for part in mention.group):
        return 0  # a function of the data and of something else
    data = customary(name, "data")
    if name in group.running:
        return 2 * (data and len(near(usage.plain[name], written, NEARBY // 3)) == 1)
    if mention.under:
        if mention.is_called and not data:
            return 0
        return 1 if data or len(near(usage.plain[name], written)) == 1 else 2
    if mention.owner or mention.is_called or written.letters[name] > 1:
        return 0
    # `y = b x_i` and `w = w + c y_i x_i` are about any one sample.
    generic = group.index not in written.loose[0] if mention.side else len(group.running) == 1
    return 0 if generic or customary(name, "coefficient") else 2
