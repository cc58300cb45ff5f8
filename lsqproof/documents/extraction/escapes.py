"""Backslashes that were typed for Markdown, or that it took away."""

import re

from lsqproof.notation import vocabulary as known
from lsqproof.notation.tokens import Token

_COMMANDS = {*known.GREEK, *known.ACCENTS, *known.SYNONYMS, *known.BOLD, *known.UPRIGHT}
_COMMANDS |= {*known.TEXT, *known.SIZES, *known.SPACES, *known.SYNONYMS.values(), *known.SILENT}
_COMMANDS |= known.words(r"\begin \end")
_DOUBLED = re.compile(r"\\(?<!\\\\)(\\(?:[A-Za-z]+|[{}|,;!_]))")
_PARAGRAPH = re.compile(r"(?:[^\n]++|\n(?![ \t]*\n))+")
_ESCAPED = known.words(r"\[ \] \( \) \= \< \+ \-")


def without_doubled_backslashes(text: str) -> str:
    """`\\\\frac` is `\\frac`. The text keeps its length."""
    return _PARAGRAPH.sub(lambda found: _undoubled(found[0]), text) if "\\\\" in text else text


def _undoubled(paragraph: str) -> str:
    if not (seen := _DOUBLED.findall(paragraph)):
        return paragraph
    # A row may start with a brace, a bar or a few letters, but not with `frac` or a comma.
    sure = {name for name in seen if name in _COMMANDS and len(name) > 4}
    sure -= {f"\\{word}" for word in known.FUNCTION_WORDS}
    sure |= known.words(r"\, \; \! \_")
    if seen.count(r"\{") == seen.count(r"\}"):
        sure |= {r"\{", r"\}"}
    if seen.count(r"\|") % 2 == 0 and r"\begin" not in paragraph and "&" not in paragraph:
        sure.add(r"\|")
    if not re.search(r"(?<!\\)\\[A-Za-z]", paragraph):  # no command has a single backslash
        sure.update(name for name in seen if name[1].isalpha() and len(name) > 2)
    return _DOUBLED.sub(lambda found: " " + found[1] if found[1] in sure else found[0], paragraph)


def unescaped(tokens: list[Token]) -> list[Token]:
    """`E\\[y]` is `E[y]`, and a lone backslash that ends a row was two."""
    texts = [token.text for token in tokens]
    solid = [text for text in texts if text != " "]
    if solid[:1] + solid[-1:] in ([r"\[", r"\]"], [r"\(", r"\)"]):  # delimiters, twice over
        return tokens
    plain = {text: text[1] for text in _ESCAPED}
    if "&" in texts and r"\\" not in texts:
        plain["\\"] = r"\\"
    return [each._replace(text=plain[each.text]) if each.text in plain else each for each in tokens]
