"""A name is its LaTeX: a letter or word, its accents, then raised marks, then a lowered label."""

import re
from functools import lru_cache

SLOT = r"\square"  # where an index stands inside a label, as in `\hat\beta_{(i)}`
_DRESS = re.compile(r"\\(?:hat|tilde|bar|check|breve|mathbf|boldsymbol|mathbb(?=\{[XY]))\{")


@lru_cache(maxsize=4096)
def stem(name: str) -> str:
    """The letter under a name's accents, font and labels."""
    while found := _DRESS.match(name):
        name = name[found.end() :]
    found = re.match(r"\\math[a-z]+\{[^{}]*\}|\\[A-Za-z]+|.", name)
    return found[0] if found else name


def emboldened(name: str) -> str:
    letter = stem(name)
    font = r"\mathbf" if len(letter) == 1 else r"\boldsymbol"
    found = re.search(rf"(?<![\\A-Za-z]){re.escape(letter)}", name)
    at = found.start() if found else 0
    return f"{name[:at]}{font}{{{letter}}}{name[at + len(letter) :]}"


@lru_cache(maxsize=4096)
def is_letter(name: str) -> bool:
    """Whether the name is one letter, bold or not, with no accent, mark or label."""
    letter = stem(name)
    return not letter.startswith(r"\mathrm") and name in (letter, emboldened(letter))


def is_word(name: str) -> bool:
    return name.startswith(r"\mathrm")


@lru_cache(maxsize=4096)
def without_label(name: str) -> tuple[str, str]:
    """`S` and `xx`, of `S_{xx}`."""
    depth = 0
    for at, character in enumerate(name):
        depth += (character == "{") - (character == "}")
        if character == "_" and depth == 0 and name[at - 1] != "\\":
            label = name[at + 1 :]
            return name[:at], label[1:-1] if label.startswith("{") else label
    return name, ""


@lru_cache(maxsize=4096)
def is_capital(name: str) -> bool:
    letter = stem(name)
    return not letter.startswith(r"\math") and letter.lstrip("\\")[:1].isupper()
