"""What a text means is equal by content, so that work on a line outlives an edit of another."""

from typing import Any

from lsqproof.proof.expressions import Memoised

REMEMBERED = 2048  # lines, or signs, of which a stage keeps its result
REMEMBERED_SECTIONS = 128


class Value:
    """For frozen dataclasses, which are equal if their positional fields are."""

    __match_args__: tuple[str, ...] = ()

    @Memoised
    def _content(self) -> tuple[Any, ...]:
        return tuple([getattr(self, name) for name in self.__match_args__])

    @Memoised
    def _hash(self) -> int:
        # The keys of a table tell enough tables apart.
        parts = [frozenset(x) if isinstance(x, dict | list | set) else x for x in self._content]
        return hash(tuple(parts))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self)
            and self._hash == other._hash
            and self._content == other._content
        )
