"""Read one formula from a stream of tokens, with its macros expanded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from lsqproof.documents.extraction.conventions import conventional
from lsqproof.documents.extraction.escapes import unescaped
from lsqproof.documents.extraction.macros import PARAGRAPH, Macro, Stream, joined
from lsqproof.documents.extraction.markup import BLOCK, CLOSE, DISPLAY, DOLLAR, INLINE
from lsqproof.documents.sources import Place, Source
from lsqproof.notation.tokens import Token

MOST_REMEMBERED = 1024  # formulas, of which a stage keeps what their text alone shows

_CLOSERS = {
    "$": "$",
    "$$": "$$",
    "\\(": "\\)",
    "\\[": "\\]",
    "\\ensuremath": "}",
    **dict.fromkeys((INLINE, DISPLAY, BLOCK), CLOSE),
}
_ENVIRONMENT = re.compile(
    r"\\begin\{((?:equation|align|x{0,2}alignat|flalign|eqnarray|gather|multline|displaymath|math"
    r"|dmath|IEEEeqnarray|empheq|aligned|alignedat|split|gathered)\*?)\}"
)
_TAKES_ONE_TOKEN = re.compile(r"[_^]|\\(?:[dt]?frac|sqrt|(?:wide)?(?:hat|tilde)|bar|overline|vec)")
_MARKDOWN_ESCAPES = {"\\_": "_", "\\*": "*"}


@dataclass(frozen=True)
class Formula:
    place: Place
    tokens: list[Token]
    display: bool  # set apart from the prose
    fault: str | None = None  # why it has no tokens
    prose: str = ""  # what stands between it and the formula before
    macros: Mapping[str, Macro] = field(default_factory=dict, compare=False, repr=False)
    texts: tuple[str, ...] = field(default=(), repr=False)  # of its tokens

    @property
    def spelled(self) -> str:
        return _spelled(self.texts)


@lru_cache(maxsize=MOST_REMEMBERED)
def _spelled(texts: tuple[str, ...]) -> str:
    return joined([Token(text, 0, 0) for text in texts])


def closer_of(opener: str) -> str | None:
    environment = _ENVIRONMENT.fullmatch(opener)
    return f"\\end{{{environment[1]}}}" if environment else _CLOSERS.get(opener)


def formula_at(stream: Stream, opener: Token, closer: str, source: Source) -> Formula | None:
    """The formula that starts here. If nothing closes it, the stream goes back to the opener."""
    resume = stream.offset, stream.pending.copy()
    opened = closer != "}" or stream.skip("{")
    tokens = _body(stream, opener, closer, source.syntax) if opened else None
    if tokens is None:
        stream.rewind(*resume)
        return None
    tokens = unescaped(tokens) if source.syntax == "markdown" else tokens
    text, end = stream.text, max(stream.position, opener.end)
    end = opener.start + len(text[opener.start : end].rstrip())
    if opener.text.startswith("\\begin"):
        tokens = [opener, *tokens, Token(closer, end, end)]
    before = text[max(opener.start - 9, 0) : opener.start].rpartition("\n")[2]
    after = text[end : end + 9].partition("\n")[0]
    words = [bool(re.search(r"[^\W\d]", part)) for part in (before, after)]
    inline = opener.text in ("$", "\\(", "\\ensuremath", INLINE)
    # In kramdown, double dollars in the middle of a sentence are inline.
    display = not any(words) if inline else source.syntax == "latex" or not all(words)
    place, texts = Place(source, opener.start, end), tuple([token.text for token in tokens])
    return Formula(place, tokens, display, macros=stream.macros, texts=texts)


def _body(stream: Stream, opener: Token, closer: str, syntax: str) -> list[Token] | None:
    tokens: list[Token] = []
    groups: list[str] = []  # what stands before each brace that is open
    paragraphs = 0
    while (token := stream.take()) is not None:
        text = token.text
        if text == " " or text.isalnum():  # as most are
            tokens.append(token)
            continue
        if text == DOLLAR:  # a delimiter too many, which prints nothing
            continue
        if text == closer and (not groups or closer not in ("$", "}")):
            return tokens
        if text == opener.text in ("\\(", "\\[") and not groups:  # the first was never closed
            return None
        if text == "$$" and closer == "$":  # one formula ends where the next begins
            stream.put_back([Token("$", token.start + 1, token.end)])
            return tokens
        if text == PARAGRAPH:
            if opener.text == BLOCK:
                return tokens
            paragraphs += 1
            if closer in ("$", "\\)", "}") or (closer != CLOSE and _is_prose(stream, paragraphs)):
                return None
            tokens.append(token._replace(text=" "))
        elif text == "%" and not (syntax != "latex" and tokens and tokens[-1].text.isdigit()):
            rest = re.compile(r"[^\n]*" if syntax == "latex" else rf"[^\n${CLOSE}]*")
            if not stream.pending and (comment := rest.match(stream.text, stream.offset)):
                stream.offset = comment.end()
        elif text[0] == "\\" and (macro := _macro(stream, token)):
            expansion = stream.expansion(token, macro)
            if tokens and _TAKES_ONE_TOKEN.fullmatch(tokens[-1].text):
                expansion = [token._replace(text="{"), *expansion, token._replace(text="}")]
            stream.put_back(expansion)
        elif not stream.define(text):
            if text == "{":
                groups.append(tokens[-1].text if tokens else "")
            elif text == "}" and groups:
                groups.pop()
            worded = bool(groups) and groups[-1].startswith((r"\mathrm", r"\text", r"\operator"))
            plain = text if syntax == "latex" or worded else _MARKDOWN_ESCAPES.get(text, text)
            plain = text if text == "\\ " else plain.rstrip() or plain
            tokens.append(token if plain == text else token._replace(text=plain))
    return tokens if opener.text == BLOCK else None


def _macro(stream: Stream, token: Token) -> Macro | None:
    if token.text in stream.macros:
        return stream.macros[token.text]
    after = stream.pending[-1].text if stream.pending else stream.text[token.end : token.end + 2]
    return conventional(token.text, after.startswith("{") and after != "{}")


def _is_prose(stream: Stream, paragraphs: int) -> bool:
    """Whether the paragraph ahead shows that a displayed formula was never closed."""
    ahead = stream.text[stream.offset : stream.offset + 80].partition("\n")[0]
    sentence = r"#+ |[*_]*[^\W\d]{2,}[*_,:]* [^\W\d]+,? [^\W\d]{2,}|[\u3040-\u9fff]{4}"
    return paragraphs > 50 or bool(re.match(sentence, ahead))
