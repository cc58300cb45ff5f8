"""LaTeX into tokens that keep their places.

What only decorates is dropped, synonyms become one spelling, and a letter takes in its accents and
its font, so that `\\boldsymbol{\\hat\\beta}` is one token.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lsqproof.errors import InputError
from lsqproof.notation import vocabulary as known
from lsqproof.notation.vocabulary import words

MAX_LENGTH = 100_000  # characters in one formula

Span = tuple[int, int]
# A `word` is a name only if something defines it; `prose` is never mathematics.
Kind = Literal["letter", "word", "number", "prose", "mark"]


class ReadError(InputError):
    """Text that was not read, with the place."""

    def __init__(self, reason: str, text: str, span: Span) -> None:
        super().__init__(reason, text, span)
        self.reason, self.text, self.span = reason, text, span

    def __str__(self) -> str:
        start, end = self.span
        first, last = max(0, start - 50), min(end, start + 40)
        before, part, after = self.text[first:start], self.text[start:last], self.text[last:][:30]
        line = re.sub(r"\s", " ", before + part + after)
        pointer = " " * len(before) + "^" * max(1, len(part))
        return f"{self.reason}, at character {start + 1}\n  {line}\n  {pointer}"


class Token(NamedTuple):
    text: str
    start: int
    end: int
    kind: Kind = "mark"
    bold: bool = False


_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_LEXEME = re.compile(
    rf"""(?P<skip>\s+|(?<!\d)%[^\n]*\n|[\u200b\u2061\u2062\ufeff]
        |\\(?:label|tag\*?|color|textcolor|[vh]?phantom)\s*{_GROUP})
    |\\(?P<font>math(?:rm|it|sf|tt|cal|scr|bbm?|ds|frak)|operatorname\*?|text[a-z]*|[mh]box)
        \s*(?:\{{(?P<content>[^{{}}]*)\}}|(?<=\s)(?P<single>[A-Za-z]))
    |\{{\\rm\s+(?P<roman>[A-Za-z]+)\s*\}}
    |\\(?:overset|stackrel|underset)\s*(?P<note>{_GROUP}|\\[A-Za-z]+|[^\s{{])\s*
        (?:\{{\s*(?P<noted>[=<>]|\\(?:sim|[lg]eq?|approx))\s*\}}|(?P<bare>=|\\sim\b))
    |\\begin\s*\{{array\}}\s*(?:{_GROUP})
    |\\(?P<edge>begin|end)\s*\{{(?P<environment>[A-Za-z]+)\*?\}}
    |\\hspace\*?{_GROUP}|\\\\(?:\[[-\d.]+[a-z]{{2}}\])?|\\not\s*=|\\[A-Za-z]+|\\.
    |[A-Za-z]+|\d+(?:\.\d+)?|(?<![.\w)}}])\.\d+|\.\.\.|[:<>!=]=|\*\*(?=[\s\d(])|.""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_KNOWN_ENDING = re.compile(
    "(?:{})$".format("|".join(known.NAME_WORDS | words("Var Cov exp log det")))
)
_WORD = re.compile(r"[^\W\d_][^\W_]*(?:(?:\\_|\\ )[^\W_]+)*")
_ACCENT_OF_MARK = {mark: accent for accent, mark in known.ACCENTS.items()} | {"\u0305": r"\bar"}
_OPERATORS = {*known.SIGNS, *words(r"+ - / * \cdot \times , ; & \quad \\")}
_DEFINES = re.compile(r"def|\\(Delta|triangle)")


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        reason = f"a formula may have at most {MAX_LENGTH:,} characters"
        raise ReadError(reason, text, (MAX_LENGTH, len(text)))
    scanner = _Scanner(text)
    if text.isascii():
        scanner.scan(text)
    else:
        for piece, span, verbatim in _pieces(text):
            scanner.scan(piece, span[0], None if verbatim else span)
    return _without_idle_gaps(scanner.tokens, text)


def _pieces(text: str) -> Iterator[tuple[str, Span, bool]]:
    """The text in pieces, with accented, raised, lowered and styled characters put as LaTeX."""
    done = at = 0
    prose = {found.start(): found.end() for found in _LEXEME.finditer(text) if len(found[0]) > 4}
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
    while end < len(text) and text[end] in _ACCENT_OF_MARK:
        end += 1
    latex, *marks = unicodedata.normalize("NFD", text[at:end])
    if not all(mark in _ACCENT_OF_MARK for mark in marks):
        return end, ""
    if style == "<font>" and character not in known.SYNONYMS:
        font = r"\mathbf" if "BOLD" in unicodedata.name(character) else ""
        latex = f"{font}{{{unicodedata.normalize('NFKC', character)}}}"
    for mark in marks:
        latex = f"{_ACCENT_OF_MARK[mark]}{{{latex}}}"
    return end, "" if latex == character else latex


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[Token] = []
        self.braces: list[tuple[int, bool]] = []  # where each opened, and whether bold was on
        self.lefts: list[int] = []
        self.bold = False
        self.font: Token | None = None  # a font or size command that waits for its argument
        self.matrices = 0
        self.width = 0

    def scan(self, piece: str, offset: int = 0, span: Span | None = None) -> None:
        for found in _LEXEME.finditer(piece):
            group = found.lastgroup
            if group == "skip":
                continue
            start, end = span or (found.start() + offset, found.end() + offset)
            if group is None:
                self.lexeme(found[0], start, end)
            elif group in ("content", "single", "roman"):
                self.styled(found["font"] or "mathrm", found[group], start, end)
            elif group == "environment":
                self.environment(found["edge"], found[group], start, end)
            else:
                defines = found[group] == "=" and _DEFINES.search(found["note"])
                self.lexeme(":=" if defines else found[group], start, end)

    def lexeme(self, text: str, start: int, end: int) -> None:
        text = known.SYNONYMS.get(text, text)
        if text[0].isalpha() and text.isascii():
            self.letters(text, start, end)
        elif text in known.GREEK:
            self.push(text, start, end, "letter")
        elif text[-1] in "0123456789" and text[0] != "\\":
            if len(text) == 2 and text.isdigit() and self.last == r"\frac":
                self.push(text[0], start, start + 1, "number")
                text, start = text[1], start + 1
            self.push(text, start, end, "number")
        elif text == "{":
            self.braces.append((len(self.tokens) + (self.width > 1), self.bold))
            self.bold |= self.font is not None and self.font.bold
            self.push(text, start, end)
        elif text == "}":
            self.close_brace(start, end)
        elif text in known.BOLD or text in known.UPRIGHT or text in known.SIZES:
            self.font = Token(text, start, end, bold=text in known.BOLD)
        elif self.font and self.font.text in known.SIZES:
            self.sized(self.font.text, text, start, end)
        elif text in known.SPACES or text.startswith(r"\hspace"):
            self.width += known.SPACES.get(text, 2)
        elif text == r"\bf":
            self.bold = True
        elif text.startswith(r"\begin"):
            self.environment("begin", "array", start, end)
        elif text.startswith(r"\not") and text.endswith("="):
            self.push(r"\ne", start, end)
        elif text.startswith(r"\\"):
            self.push(r"\\", start, end)
        elif text not in known.SILENT and text != "\\\n" and (text != "&" or self.matrices):
            self.push(text, start, end)

    @property
    def last(self) -> str:
        return self.tokens[-1].text if self.tokens else ""

    def push(self, text: str, start: int, end: int, kind: Kind = "mark") -> None:
        tokens, bold = self.tokens, self.bold
        if self.width > 1:
            tokens.append(Token(r"\quad", start, start))
        self.width = 0
        if self.font:
            start, bold = min(start, self.font.start), bold or self.font.bold
            if text not in known.ACCENTS:
                self.font = None
        while kind == "letter" and tokens and tokens[-1].text in known.ACCENTS:
            accent = tokens.pop()
            text, start = f"{accent.text}{{{text}}}", accent.start
        tokens.append(Token(text, start, end, kind, bold))

    def letters(self, run: str, start: int, end: int) -> None:
        if len(run) == 1:
            return self.push(run, start, end, "letter")
        if end - start != len(run):  # raised or lowered characters have no places of their own
            for letter in run:
                self.push(letter, start, end, "letter")
        elif self.last in ("^", "_", r"\frac") or self.last in known.ACCENTS or self.font:
            self.push(run[0], start, start + 1, "letter")
            self.letters(run[1:], start + 1, end)
        elif run in known.FUNCTION_WORDS:
            self.push(known.FUNCTION_WORDS[run], start, end)
        elif run in known.PROSE_WORDS:
            self.push(run, start, end, "prose")
        elif run in known.NAME_WORDS or (run in ("SS", "MS") and self.text.startswith("_", end)):
            self.push(rf"\mathrm{{{run}}}", start, end, "letter")
        elif (ending := _KNOWN_ENDING.search(run)) and ending.start() == 1:
            self.push(run[0], start, start + 1, "letter")
            self.letters(run[1:], start + 1, end)
        elif re.search(r"\w[a-z]{3}|^(sum|avg|std|err|res|se|sd|SE|SD|Pr)$", run):
            self.push(rf"\mathrm{{{run}}}", start, end, "word")
        else:
            for at, letter in enumerate(run, start):
                self.push(letter, at, at + 1, "letter")
        return None

    def styled(self, font: str, content: str, start: int, end: int) -> None:
        word, prose = content.strip(), "\\" + font in known.TEXT
        if font in ("mathcal", "mathscr", "mathbb", "mathbbm", "mathds", "mathfrak"):
            name = rf"\{font}{{{word}}}"
            if word == "1":
                self.font = Token("", start, start, bold=True)
                self.push(word, start, end, "number")
            elif name in known.SYNONYMS or not (word.isalpha() and word.isascii()):
                self.lexeme(name, start, end)
            else:
                self.push(name, start, end, "letter" if font[4:] in ("cal", "scr") else "mark")
        elif word in known.FUNCTION_WORDS:
            self.push(known.FUNCTION_WORDS[word], start, end)
        elif word == "E" and font.startswith("operatorname"):
            self.push(r"\E", start, end)
        elif (
            len(word) == 1 and word.isalpha() and word.isascii() and (word == content or not prose)
        ):
            if font == "textbf":
                self.font = Token("", start, start, bold=True)
            self.push(word, start, end, "letter")
        elif _WORD.fullmatch(word) and word not in known.PROSE_WORDS:
            sure = not prose or word in known.NAME_WORDS
            self.push(rf"\mathrm{{{word}}}", start, end, "letter" if sure else "word")
        elif not word:
            self.width += 1
        elif prose or font.startswith("operatorname") or re.fullmatch(r"[a-z. ]+", word):
            self.push(" ".join(word.split()) + " ", start, end, "prose")
        else:
            self.scan(f"{{{content}}}", end - len(content) - 2)

    def environment(self, edge: str, name: str, start: int, end: int) -> None:
        if name in known.MATRICES:
            self.matrices += 1 if edge == "begin" else -1
            if name == "vmatrix" and edge == "begin":
                self.push(r"\lvert", start, start)
            self.push("\\" + edge, start, end)
            if name == "vmatrix" and edge == "end":
                self.push(r"\rvert", end, end)
        elif name not in known.LAYOUTS:
            self.push(rf"\{edge}{{{name}}}", start, end)

    def sized(self, size: str, text: str, start: int, end: int) -> None:
        """A bracket after `\\left` or its kin, which may say which way a bar faces."""
        opens, closes = size.endswith(("left", "l")), size.endswith(("right", "r"))
        bar = {"|": "vert", r"\|": "Vert", r"\rvert": "vert"}.get(text)
        if opens:
            self.lefts.append(len(self.tokens) + (self.width > 1))
            text = {".": r"\left.", "<": r"\langle"}.get(text, rf"\l{bar}" if bar else text)
        elif closes:
            left = self.lefts.pop() if self.lefts else len(self.tokens)
            partner = self.tokens[left].text if left < len(self.tokens) else ""
            if bar and partner == r"\left.":
                self.tokens[left] = self.tokens[left]._replace(text="(")
                self.push(")", start, start)
                text = "|"
            elif bar and partner == rf"\l{bar}":
                text = rf"\r{bar}"
            elif text == ">":
                text = r"\rangle"
        if text == ".":
            self.font = None
        else:
            self.push(text, start, end)

    def close_brace(self, start: int, end: int) -> None:
        tokens = self.tokens
        if not self.braces:
            return self.push("}", start, end)
        opened, self.bold = self.braces.pop()
        self.width, size = 0, len(tokens) - opened - 1
        if size == 1 and (tokens[-1].kind != "mark" or tokens[-1].text in known.SIGNS):
            inner, brace = tokens.pop(), tokens.pop()
            self.font = Token("", brace.start, brace.start, bold=inner.bold)
            return self.push(inner.text, brace.start, end, inner.kind)
        before = tokens[opened - 1].text if opened else ""
        if size == 0 and before not in ("^", "_", r"\frac", "}"):
            del tokens[-1]
        elif size < 12 and before in known.ACCENTS and _is_scripted(before, tokens[opened + 1 :]):
            letter, *scripts = tokens[opened + 1 :]
            del tokens[opened:]
            self.font = Token("", letter.start, letter.start, bold=letter.bold)
            self.push(letter.text, letter.start, letter.end, "letter")
            tokens += [*scripts[:-1], scripts[-1]._replace(end=end)]
        else:
            self.push("}", start, end)
        return None


def _is_scripted(accent: str, tokens: list[Token]) -> bool:
    """Whether the accent belongs to the first letter alone, as in `\\hat{b_1}`."""
    if not tokens or tokens[0].kind != "letter":
        return False
    scripts = re.sub(r"\{[^{}]*\}", "x", "".join(_class_of(token) for token in tokens[1:]))
    if accent == r"\bar":
        return scripts == "_x" and (tokens[-1].kind == "number" or tokens[-1].text == "w")
    return re.fullmatch(r"([_^]x)+", scripts) is not None


def _class_of(token: Token) -> str:
    return token.text if token.text in ("_", "^", "{", "}") else "x"


def _without_idle_gaps(tokens: list[Token], text: str) -> list[Token]:
    """Keep a wide space or a line break only where it parts two things."""
    kept: list[Token] = []
    brackets: list[str] = []
    tokens = [token for token in tokens if token.text != r"\left."]
    for at, token in enumerate(tokens):
        if token.text in known.BRACKETS:
            brackets.append(token.text)
        elif brackets and token.text == known.BRACKETS[brackets[-1]]:
            brackets.pop()
        elif token.text == r"\quad" or (token.text == r"\\" and brackets[-1:] != [r"\begin"]):
            if not kept or kept[-1].text in _OPERATORS or kept[-1].text in known.BRACKETS:
                continue
            after = tokens[at + 1] if at + 1 < len(tokens) else Token(",", 0, 0)
            if after.text == r"\quad" and token.text == r"\\" and at + 2 < len(tokens):
                after = tokens[at + 2]
            # In `[x ~~ 1 ~~ -y]` the minus sign starts an entry.
            entry = brackets[-1:] == ["["] and after.text == "-" and text[after.end :][:1] != " "
            closes = after.text in known.BRACKETS.values() or after.text == "."
            if closes or (after.text in _OPERATORS and not entry):
                continue
        kept.append(token)
    return kept
