"""The words between formulas, and the headings and paragraphs that they form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lsqproof.documents.extraction.markup import DOLLAR, MARKS, TAKEN, blank
from lsqproof.documents.sources import Place, Source

Heading = tuple[int, int, int]  # start, end, level

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,500}\}"
_OPTIONS = r"(?:\[[^]\n]{0,200}\])"
_SECTIONS = ("chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
_TEX_LEVELS = {"title": 1, "part": 1, "frametitle": 4} | {n: k for k, n in enumerate(_SECTIONS, 1)}
_TEX_HEADING = rf"\\(?P<command>{'|'.join(_TEX_LEVELS)})\*?\s*{_OPTIONS}?\s*{_GROUP}"
_UNDERLINED = r"^(?=[^\n]*[^\W\d])[^\n]+\n {0,3}"
_HEADINGS = {
    "latex": re.compile(_TEX_HEADING),
    "markdown": re.compile(
        r"^[ \t]*(?P<hashes>#{2,6}(?!#)|#(?=[ \t]))[^\n]*"
        r"|<[hH](?P<digit>[1-6])\b[^<>]*>(?:(?!<[hH]\d)[\s\S])*?</[hH]\d>"
        rf"|(?![-*+] ){_UNDERLINED}(?P<rule>==+|--+)[ \t]*$|{_TEX_HEADING}",
        re.MULTILINE,
    ),
    "rst": re.compile(
        r"(?P<over>^([^\w\s])\2{2,} *\n)?"
        rf"{_UNDERLINED}(?P<adornment>[!-/:-@\[-`{{-~])(?P=adornment){{2,}} *$",
        re.MULTILINE,
    ),
}
# Authors name their own theorems, so every environment is a boundary unless it only lays out.
_BOUNDARY = re.compile(
    r"\\(?:begin|end)\s*\{(?!tabular|array|center|subequations|small|footnotesize|minipage)"
    r"|\\(?:item|par)\b|</?(?:p|div|li|blockquote|details|section)\b[^<>\n]{0,200}>"
    r"|^[ \t]*(?::::|(?:[-*+]|\d+[.)])[ \t]|\.\. |!!! )",
    re.MULTILINE,
)
_TEX_MARKUP = (
    rf"\\begin\s*\{{(?:tabular|array|longtable|minipage)\*?\}}{_OPTIONS}?{_GROUP}"
    r"|\\(?:begin|end|label|[a-zA-Z]*ref|[a-z]*cite[a-z]*|index|[hv]space|includegraphics|color"
    r"|textcolor|bibliography\w*|pagestyle|newtheorem|set(?:length|counter)|cline|multicolumn)"
    rf"\*?{_OPTIONS}{{0,2}}{_GROUP}|\\[a-zA-Z@]+\*?(?:{_OPTIONS}(?=\{{))?"
)
_MARKUP = {
    "latex": re.compile(rf"(?P<kept>\\\\)|\\(?P<escaped>[%&$#_])|{_TEX_MARKUP}|\\.|[{{}}~%]"),
    "markdown": re.compile(
        r"</?[a-zA-Z][\w-]*(?:\s+[\w:-]+=[^<>]{0,2000})?\s*/?>|&nbsp;|(?<=\])\([^()\s]*\)"
        r"|\{\{[<%][^{}\n]*\}\}|\{%[^{}\n]*\}|\{[#.][^{}\n]*\}|\{[\w:-]+\}(?=\x04)"
        r"|^[ \t]*(?:#+|:::+(?: *\{[^{}\n]*\})?|(?:==+|--+)[ \t]*$)| #+$"
        rf"|(?<![\w*])[*_]{{1,3}}(?=[^\s*_])|(?<=[^\s*_])[*_]{{1,3}}(?![\w*])|\*\*|{_TEX_MARKUP}",
        re.MULTILINE,
    ),
    "rst": re.compile(
        r"^[ \t]*(?:\.\. +[\w:-]+::|:[\w-]+:(?= |$)[^\n]*)|^([^\w\s])\1{2,} *$|\*{1,2}(?=\w)"
        r"|(?<=\w)\*{1,2}",
        re.MULTILINE,
    ),
}
_RELATION = re.compile(r"=(?![\"'{])|\\(?:[lg]eq?|approx)\b")
_MATHEMATICS = re.compile(
    r"\\(?:[dt]?frac|sum|hat|bar|overline|partial|nabla|sqrt|mathbf|boldsymbol|cdot|alpha|beta"
    rf"|theta|sigma|lambda|mu|(?:var)?epsilon)(?![a-zA-Z])|\w[_^]\{{|\$\$|{DOLLAR}{{2}}|<mo\b"
    rf"|[$\x08][^\s$\x08]*\w[_^]\w ?=|\\begin\{{(?:equation|align)"
)


@dataclass(frozen=True)
class Prose:
    """A run of words. A heading with a formula in it is one run on each side of the formula."""

    place: Place
    text: str  # as long as the place, with what is not read aloud blanked
    heading: int = 0  # its level, from 1
    paragraph: bool = False  # a file, cell, environment or list item starts or ends here


def prose_in(source: Source, visible: str) -> Iterator[Prose]:
    """The runs that are not `TAKEN`. A blank one is given only if it divides paragraphs."""
    headings = list(_headings(visible, source.syntax))
    levels = {end: 0 for _, end, _ in headings} | {start: level for start, _, level in headings}
    boundaries = {0, *levels, *(found.start() for found in _BOUNDARY.finditer(visible))}
    words, level = _words(visible, source.syntax), 0
    for start, end in pairwise(sorted({*boundaries, len(visible)})):
        level = levels.get(start, level)
        for run in re.compile(f"^[^{TAKEN}]*|[^{TAKEN}]+").finditer(visible[start:end]):
            first, last = start + run.start(), start + run.end()
            text, opens = words[first:last], first == start
            if opens or text.strip() or text.count("\n") > 1:
                yield Prose(Place(source, first, last), text, level, opens)


def unmarked_mathematics(source: Source, visible: str) -> Iterator[Place]:
    """Paragraphs that seem to hold an equation, though no delimiters that we know enclose it."""
    for paragraph in re.finditer(rf"(?:[^\n{TAKEN}]++|\n(?![ \t]*\n))+", visible):
        if _RELATION.search(paragraph[0]) and (sign := _MATHEMATICS.search(paragraph[0])):
            start = paragraph.start() + sign.start()
            yield Place(source, start, start + 1)


def _headings(visible: str, syntax: str) -> Iterator[Heading]:
    styles: dict[tuple[str, bool], int] = {}  # reST ranks them as they come
    for found in _HEADINGS[syntax].finditer(visible):
        parts = found.groupdict()
        if syntax == "rst":
            level = styles.setdefault((found["adornment"], bool(found["over"])), len(styles) + 1)
        elif found["command"]:
            level = _TEX_LEVELS[found["command"]]
        elif parts["rule"]:
            level = 1 if found["rule"][0] == "=" else 2
        else:
            level = int(found["digit"] or len(found["hashes"]))
        yield *found.span(), level


def _words(visible: str, syntax: str) -> str:
    def hidden(found: re.Match[str]) -> str:
        kept = found[found.lastgroup] if found.lastgroup else ""
        return kept.rjust(len(found[0])) if kept else blank(found[0])

    words = _MARKUP[syntax].sub(hidden, visible).replace(DOLLAR, "$")
    # A line that held only markup must not look like the end of a paragraph.
    lines = zip(visible.split("\n"), words.split("\n"), strict=True)
    ended = (new + (" " if old.strip() and not new.strip() else "\n") for old, new in lines)
    return MARKS.sub(" ", "".join(ended)[:-1])
