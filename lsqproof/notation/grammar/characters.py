"""Unicode mathematics as the LaTeX that prints it."""

import unicodedata
from collections.abc import Iterator, Mapping

from lsqproof.notation import vocabulary as known

_ACCENT_OF_MARK = {mark: accent for accent, mark in known.ACCENTS.items()} | {"\u0305": r"\bar"}


def pieces(text: str, prose: Mapping[int, int]) -> Iterator[tuple[str, tuple[int, int], bool]]:
    """The text in pieces, with accented, raised, lowered and styled characters put as LaTeX.

    Each piece has its place, and says if it is verbatim. `prose` maps the start of each stretch
    that is to be left alone to its end.
    """
    done = at = 0
    while at < len(text):
        end, latex = (prose[at], "") if at in prose else _as_latex(text, at)
        if latex:
            yield text[done:at], (done, at), True
            yield latex, (at, end), False
            done = end
        at = end
    yield text[done:], (done, len(text)), True


def _as_latex(text: str, at: int) -> tuple[int, str]:
    end, character = at + 1, text[at]
    style = unicodedata.decomposition(character).partition(" ")[0]
    if style in ("<super>", "<sub>"):
        while end < len(text) and unicodedata.decomposition(text[end]).startswith(style):
            end += 1
        script = unicodedata.normalize("NFKC", text[at:end])
        return end, f"{'^' if style == '<super>' else '_'}{{{script}}}"
    if character.isspace() and not character.isascii():
        return end, " "
    while end < min(len(text), at + 4) and text[end] in _ACCENT_OF_MARK:
        end += 1
    latex, *marks = list(unicodedata.normalize("NFD", text[at:end]))
    if not all(mark in _ACCENT_OF_MARK for mark in marks):
        return end, ""
    if style == "<font>" and character not in known.SYNONYMS:
        font = r"\mathbf" if "BOLD" in unicodedata.name(character) else ""
        latex = f"{font}{{{unicodedata.normalize('NFKC', character)}}}"
    for mark in marks:
        latex = f"{_ACCENT_OF_MARK[mark]}{{{latex}}}"
    return end, "" if latex == character else latex
