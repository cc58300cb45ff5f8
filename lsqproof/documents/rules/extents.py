"""How far each sum, dotted list and range runs, and along which index of which names."""

from collections.abc import Iterator
from dataclasses import dataclass

from lsqproof.documents.rules.indexing import Mention, Operator, Written
from lsqproof.documents.rules.lists import ranges_in
from lsqproof.documents.rules.outline import Part, everything, spelled
from lsqproof.notation.customs import customary

Axis = tuple[str, int, int]  # a name, which of its indexes, and of how many
SAMPLE: Axis = ("", 0, 1)  # that responses and errors share


@dataclass(frozen=True, eq=False)
class Extent:
    """The values that one index of some names goes through, at one place."""

    written: Written
    side: int
    axes: frozenset[Axis]
    low: str
    high: str
    noun: str = "list"
    operator: Operator | None = None

    @property
    def divisors(self) -> frozenset[str]:
        return self.operator.divisors if self.operator else frozenset()

    @property
    def responses(self) -> set[str]:
        return {name for name, _, count in self.axes if count == 1 and _is_observed(name)}

    def nearest(self, others: list["Extent"]) -> str:
        return self.written.nearest([other.written for other in others])


def _axes(parts: Iterator[Part], index: str) -> frozenset[Axis]:
    """A diagonal, as in a trace, runs along neither axis."""
    running = (part for part in parts if part.indexes.count(index) == 1)
    axes = {(x.text, x.indexes.index(index), len(x.indexes)) for x in running}
    sampled = any(count == 1 and _is_observed(name) for name, _, count in axes)
    return frozenset(axes | {SAMPLE} if sampled else axes)


def _is_observed(name: str) -> bool:
    return any(customary(name, role) for role in ("response", "noise", "plain residual"))


def is_lagged(mentions: list[Mention], index: str) -> bool:
    """Whether one has such an index as `t-1`, which needs limits of its own."""
    return any(index in x != index for mention in mentions for x in mention.part.indexes)


def extents_in(written: Written) -> Iterator[Extent]:
    for op in written.operators:
        if op.index and op.high:
            axes = _axes((mention.part for mention in op.entries), op.index)
            yield Extent(written, op.side, axes, op.low or "1", op.high, op.noun, op)
    for run in written.runs:
        if run.ends:
            yield Extent(written, run.side, _axes(iter(run.end.names), run.ends[1]), *run.ends)
    for index, low, high in ranges_in(written.whole):
        if not is_lagged(written.mentions, index):
            axes = _axes((mention.part for mention in written.mentions), index)
            yield Extent(written, 0, axes, low, high, "range")
    for side, part in written.layout.groups:  # `\{(x_i, y_i)\}_{i=1}^n`
        if part.above and spelled(part.below[1:2]) == "=":
            axes = _axes(everything(part.inside, scripts=False), part.below[0].text)
            yield Extent(written, side, axes, spelled(part.below[2:]), spelled(part.above))
