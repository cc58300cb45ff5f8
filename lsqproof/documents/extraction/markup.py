"""Hide what is not prose or mathematics: code, comments and front matter.

Every character keeps its offset. Mathematics that a syntax marks in its own way, such as a fence
or a role, is put between the marks below, so that one scanner serves every syntax.
"""

import re
from collections.abc import Callable

from lsqproof.documents.sources import Source

INLINE, DISPLAY, CLOSE = "\x01", "\x02", "\x03"
CODE = "\x04"  # inside a formula, computed text makes it unreadable

_DEEPEST_DIRECTIVE = 10
_PROSE_DIRECTIVE = re.compile(
    r"\{(=latex|=tex|prf:\w+|admonition|attention|caution|danger|error|hint|important|note|seealso"
    r"|tip|warning|margin|sidebar|topic|dropdown|toggle|card|tab-set|tab-item|tabbed|exercise"
    r"|solution|theorem|lemma|corollary|proposition|definition|example|proof|remark|block2?|asis)\b"
)
_MARKDOWN_INLINE = re.compile(
    r"(?P<hidden><!--.*?(?:-->|\Z)|\{/\*.*?(?:\*/\}|\Z)"
    r"|<(?P<tag>pre|code|style|script(?! type=.math/tex))\b.*?(?:</(?P=tag)>|\Z)"
    r"|\{%-? *(?P<liquid>highlight|comment|codeblock)\b.*?(?:end(?P=liquid) *-?%\}|\Z))"
    r"|(?:\$|\{math\})`(?P<math>[^`]{1,5000})`\$?(?<![^$`])"
    r"|`(?P<wrapped>\$\$\s*\n[^`]{1,5000}\$\$)`"  # blogdown's way past Markdown
    r"|<script type=.math/tex[^>]{0,30}>(?P<script>[^\0]{0,5000}?)</script>"
    r"|(?<![`\\])(?P<ticks>`{1,9})(?!`)(?:(?!\n *\n).){1,1000}?(?<!`)(?P=ticks)(?!`)",
    re.DOTALL,
)
_LATEX_HIDDEN = re.compile(
    r"\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|alltt|tikzpicture|Sinput|Soutput"
    r"|algorithmic|filecontents\*?|pycode|python)\}.*?(?:\\end\{(?P=name)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{\[])[^\n]{0,500}?(?P=mark)"
    r"|\\(?:url|href|lstinline)\{[^}\n]{0,500}\}"
    r"|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)"
    r"|^<<[^\n]{0,500}>>=.*?(?:^@|\Z)"
    r"|^[ \t]*\\end\{document\}.*"
    r"|(?P<escape>\\[\\%])"
    r"|%[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_RST_DIRECTIVE = re.compile(r" *(?:[-*] +)?\.\.(?: +(?P<name>[\w:-]+?)::(?= |$)| (?![\[_|])|$)")
_RST_CODE = {"code", "code-block", "sourcecode", "doctest", "testcode", "ipython", "plot", "raw"}
_RST_INLINE = re.compile(r"``.{1,1000}?``|:math:`(?P<math>[^`]{1,5000})`|`[^`]{1,1000}`", re.DOTALL)


def visible(source: Source) -> str:
    hide: dict[str, Callable[[str], str]] = {"markdown": _markdown, "latex": _latex, "rst": _rst}
    return hide[source.syntax](re.sub("[\x01-\x04]", " ", source.text))


def _blank(text: str, fill: str = " ") -> str:
    return "\n".join(fill * len(line) for line in text.split("\n"))


def _marked(found: re.Match[str], group: str) -> str:
    before, after = found.start(group) - found.start(), found.end() - found.end(group)
    return INLINE.rjust(before) + found[group] + CLOSE.ljust(after)


def _latex(text: str) -> str:
    # A line that holds only a comment does not end a paragraph, so the percent sign stays.
    return _LATEX_HIDDEN.sub(
        lambda found: (
            found["escape"] or ("%" if found[0][0] == "%" else " ") + _blank(found[0][1:])
        ),
        text,
    )


def _markdown(text: str) -> str:
    def hide(found: re.Match[str]) -> str:
        if found["wrapped"]:
            return f" {found['wrapped']} "
        if group := next((name for name in ("math", "script") if found[name]), None):
            return _marked(found, group)
        return _blank(found[0], " " if found["hidden"] else CODE)

    lines = text.split("\n")
    _hide_front_matter(lines)
    return _MARKDOWN_INLINE.sub(hide, "\n".join(_markdown_blocks(lines, 0)))


def _hide_front_matter(lines: list[str]) -> None:
    """Macros under `header-includes` stay."""
    if lines[0].rstrip() in ("---", "+++"):
        ends = (n for n, line in enumerate(lines) if n and line.rstrip() in ("---", "+++", "..."))
        end = next(ends, 0)
        if end and re.match(r"\s*(#|[\w-]+\s*[:=])", "\n".join(lines[1:end])):
            for number, line in enumerate(lines[: end + 1]):
                if not re.search(r"\\(\w*command|def|DeclareMathOperator)\b", line):
                    lines[number] = _blank(line)


def _markdown_blocks(lines: list[str], depth: int) -> list[str]:
    if not any(re.match(r"\s*>| {4}| *\t|.*(```|~~~)", line) for line in lines):
        return lines
    from markdown_it import MarkdownIt

    done = unclosed = 0
    for block in MarkdownIt().disable(["inline", "html_block"]).parse("\n".join(lines)):
        if block.map is None or block.type not in ("fence", "code_block", "blockquote_open"):
            continue
        first, end = block.map
        for line in lines[done:first]:
            unclosed ^= len(re.findall(r"\$\$|\\begin\{|\\end\{|^\s*\\\[|\\\]\s*$", line)) % 2
            unclosed &= not line.startswith("#")
        done = max(done, first)
        before = "\n".join(lines[max(first - 2, 0) : first])
        if block.type == "fence":
            lines[first:end] = _fence(lines[first:end], block.info.strip(), block.markup, depth)
        elif unclosed:  # an indented row of a formula, or one that starts with `>`
            continue
        elif block.type == "blockquote_open":
            lines[first:end] = [
                re.sub(r"^[ \t]*>", lambda found: _blank(found[0]), line)
                for line in lines[first:end]
            ]
        elif not re.search(r'^\s*(!!!|\?\?\?|=== "|\[\^)', before, re.MULTILINE):
            lines[first:end] = map(_blank, lines[first:end])
    return lines


def _fence(lines: list[str], info: str, fence: str, depth: int) -> list[str]:
    if len(lines) > 2 and fence in lines[-1]:
        opening, *body, closing = lines
        if info == "math" or info.startswith("{math}"):
            body = [_blank(line) if re.match(r"\s*:[\w-]+:", line) else line for line in body]
            return [DISPLAY.rjust(len(opening)), *body, CLOSE.ljust(len(closing))]
        if _PROSE_DIRECTIVE.match(info) and depth < _DEEPEST_DIRECTIVE:
            return [_blank(opening), *_markdown_blocks(body, depth + 1), _blank(closing)]
    return [_blank(line) for line in lines]


def _rst(text: str) -> str:
    lines = text.split("\n")
    number = 0
    while number < len(lines):
        line = lines[number]
        directive = _RST_DIRECTIVE.match(line)
        name = directive["name"] if directive else None
        literal = not directive and (line.rstrip().endswith("::") or line.lstrip()[:3] == ">>>")
        end = number + 1
        if literal or (directive and name in (None, "math", *_RST_CODE)):
            margin = line.index("..") if directive else _margin(line)
            while end < len(lines) and (not lines[end].strip() or _margin(lines[end]) > margin):
                end += 1
            if directive and name == "math":
                lines[number:end] = _rst_display(lines[number:end], directive.end())
            else:
                first = number + bool(literal)
                lines[first:end] = map(_blank, lines[first:end])
        number = end
    return _RST_INLINE.sub(
        lambda found: _marked(found, "math") if found["math"] else _blank(found[0]),
        "\n".join(lines),
    )


def _margin(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


def _rst_display(lines: list[str], start: int) -> list[str]:
    """Each paragraph of a `math` directive is a formula, which the end of a paragraph closes."""
    body = [_blank(line) if re.match(r"\s*:[\w-]+:( |$)", line) else line for line in lines[1:]]
    text = "\n".join([" " * start + lines[0][start:], *body])
    return re.sub(r"(?m)(\A\s*|^[ \t]*\n[ \t]*)[ \t](?=\S)", rf"\1{DISPLAY}", text).split("\n")
