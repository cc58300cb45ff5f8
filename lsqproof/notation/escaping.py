"""Users' text kept as text inside LaTeX and Markdown."""

import re
import unicodedata

from lsqproof.notation.vocabulary import GREEK

_LATEX = (
    {character: "\\" + character for character in "#$%&_{}"}
    | {letter: f"${command}$" for command, letter in GREEK.items()}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\^{}",
        "~": r"\~{}",
        "<": "$<$",
        ">": "$>$",
        "|": "$|$",
        "[": "{[}",
        "]": "{]}",
        "`": r"\`{}",
        '"': "''",
        "−": "$-$",
        "×": r"$\times$",
        "·": r"$\cdot$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "≠": r"$\ne$",
        "±": r"$\pm$",
        "²": "$^2$",
        "³": "$^3$",
        "°": r"$^\circ$",
        "µ": r"$\mu$",
        "…": r"\dots{}",
        "–": "--",
        "—": "---",
        "‘": "`",
        "’": "'",
        "“": "``",
        "”": "''",
        "ß": r"\ss{}",
        "ø": r"\o{}",
        "æ": r"\ae{}",
        "ł": r"\l{}",
    }
)
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030a\u030c\u0327", "`'^~=\"rvc", strict=True)
)


def escape_latex(text: str) -> str:
    """For plain pdflatex; a character that it cannot set is shown by its code point."""
    return "".join(map(_latex_character, unicodedata.normalize("NFC", text)))


def _latex_character(character: str) -> str:
    if character.isspace():
        return " "
    if character in _LATEX or " " < character <= "~":
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"U+{ord(character):04X}"


def escape_markdown(text: str) -> str:
    """One line that starts no markup, link, table cell, formula or HTML."""
    text = re.sub(r"[\\`*_\[\]<>|$~&#{}]", r"\\\g<0>", re.sub(r"\s", " ", text))
    return re.sub(r"^( *)(?:([-+=])(?=[-= ]|$)|(\d+)([.)])(?= ))", r"\1\3\\\2\4", text)
