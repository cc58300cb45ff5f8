"""Data that are listed and not written as one formula: tables, points, and runs of numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from lsqproof.documents.examples.figures import Printed, column, entries_of
from lsqproof.notation.customs import CUSTOMS
from lsqproof.proof.expressions import Expr, number
from lsqproof.semantics.cues import pooled
from lsqproof.semantics.values import REMEMBERED

MOST_ROWS = 60
MOST_COLUMNS = 12
Column = tuple[Expr, ...]

_DRESS = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|q?quad|hline|(?:top|mid|bottom)rule|displaystyle)(?![a-z])"
    r"|\\(?:text\w*|math(?:bf|it|rm)|boldsymbol|bm|vec|emph|num)(?![a-z])|\\[,;:! ()]|[$*`~]"
)
_NUMBER = re.compile(r"([-+]?)(?:(\d{1,15})|(\d{0,15})[.,](\d{1,17})|(\d{1,9})/([1-9]\d{0,8}))")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")  # thousands, or a decimal comma
_FRACTION = re.compile(r"\\[dt]?frac\s*\{?(\d+?)\}?\s*\{?(\d+)\}?")
_LETTER = r"(?:\\[a-zA-Z]+|[a-zA-Z])"
_RUNNING = rf"(?:\s*_\s*\{{?[{''.join(sorted(CUSTOMS['observation']))}]\}}?|[ᵢ])?"
_HEAD = re.compile(
    rf"(?P<hat>\\(?:wide)?hat\s*)?\{{*(?P<letter>{_LETTER})\}}*"
    rf"(?:_\{{?(?P<label>\d)\}}?|{_RUNNING})\}}?"
)
_UNIT = re.compile(r"\s*(?:[(\[（][^()]*[)\]）]|[,/]\s*[^\W\d]{2,}.*|,.*)\s*$")
DOTS = re.compile(r"\.\.\.|…|⋯|⋮|\\[lcv]?dots")
_PAIR = r"\(([-+\d\s.,;/]{3,60})\)"
_POINTS = re.compile(
    rf"(?<![\w)]){_PAIR}(?:(?:[\s,;、&]|\\\\|[^\W\d]{{1,3}}(?=\s)|[和与及と]){{0,12}}{_PAIR})+"
)
_AXES = re.compile(rf"\(\s*({_LETTER}){_RUNNING}\s*[,;]\s*({_LETTER}){_RUNNING}\s*\)")
_RUN = re.compile(
    r"(?:^|[,;]\s)\s*([^=:,;]{1,24}?)\s*[=:]\s*(\\\{)?([-+\d\s.,;/]+)(?:\\\})?(?=$|[,;]\s)"
)


@dataclass(frozen=True)
class Listing:
    """Columns of one length. With none, it stands for data that could not be read."""

    where: str
    heads: tuple[str | None, ...] = ()  # None where it gives no name
    columns: tuple[Column, ...] = ()
    points: bool = False  # pairs of an input and a response
    guess: str = ""  # on which its reading rests


@lru_cache(maxsize=REMEMBERED)
def undressed(text: str) -> str:
    """Without fonts, spacing and delimiters, and with plain signs."""
    text = _FRACTION.sub(r"\1/\2", _DRESS.sub(" ", text))
    text = re.sub(r"\{\s*,\s*\}", ".", text) if not re.search(r"\{,\}\d{3}\b", text) else text
    return text.translate(str.maketrans("−–，；（）：", "--,;():")).strip()


def _number(text: str) -> Expr | None:
    text = re.sub(r"^([-+])\s+", r"\1", text.strip("{} \t\n"))
    if _GROUPED.fullmatch(text) or not (found := _NUMBER.fullmatch(text)):
        return None
    value = Fraction(text.replace(",", "."))
    return Printed(value, len(found[4])) if found[4] else number(value)


def _numbers(text: str) -> Column | None:
    """A comma is a decimal one only where something else parts the numbers."""
    text = text.strip(" .,;")
    parts = (
        text.split(";")
        if ";" in text
        else re.split(r",\s" if re.search(r",\s", text) else ",", text)
    )
    if ";" not in text and "." in text:
        parts = text.split(",")
    found = [cell for part in parts if (cell := _number(part))]
    return tuple(found) if len(found) == len(parts) <= MOST_ROWS else None


def _name(text: str) -> str | None:
    if not (found := _HEAD.fullmatch(text.strip())) or DOTS.search(text):
        return None
    name = rf"\hat{{{found['letter']}}}" if found["hat"] else found["letter"]
    return f"{name}_{{{found['label']}}}" if found["label"] else name


def _head(cell: str) -> str | None:
    """The `x` of `$x_i$`, `dose $x$`, `x (cm)` and `Height (x)`."""
    formulas = re.findall(r"\$([^$]+)\$|\\\((.+?)\\\)", cell)
    text = undressed("".join(formulas[0]) if formulas else cell)
    if name := _name(text) or _name(_UNIT.sub("", text)):
        outside = cell.partition("$")[0] if formulas else ""
        return None if re.search(r"(?i)\b(log|ln|lg)\b|[(\[/]\s*\S+\s*$", outside) else name
    worded = re.fullmatch(
        r"([^\W\d]{3,}[\w ]*?[ ,]+|[\u3040-\ud7af]+ ?)(\(?[a-zA-Z]\)?)( ?[(/].*)?", text
    )
    if formulas or not worded or pooled("example_label")["computed"].match(text.lower()):
        return None
    letter = worded[2].strip("()")
    return None if worded[2] == f"({letter})" and letter in CUSTOMS["unit"] else letter


def table_of(grid: Sequence[Sequence[str]], where: str) -> Listing | None:
    """The data in a grid of cells, whether they run down it or across. None if it holds none."""
    width = max(map(len, grid), default=0)
    if min(len(grid), width) < 2 and max(len(grid), width) < 4:
        return None
    if max(len(grid), width) > MOST_ROWS or min(len(grid), width) > MOST_COLUMNS:
        return Listing(where)
    across = [[*row, *[""] * (width - len(row))] for row in grid if any(map(undressed, row))]
    down = [list(cells) for cells in zip(*across, strict=True)]
    found = [table for series in (down, across) if (table := _table(series, where))]
    found.sort(key=lambda table: -sum(map(bool, table.heads)))
    if len(found) == 2 and all(sum(map(bool, table.heads)) > 1 for table in found):
        return None  # names on both edges: a matrix of correlations, say
    return found[0] if found else None


def _table(series: list[list[str]], where: str) -> Listing | None:
    """Each series is a head and its cells."""
    total = pooled("example_label")["total"]
    series = [cells for cells in series if not total.match(undressed(cells[0]).lower())]
    while (
        series and len(series[0]) > 1 and any(total.search(cells[-1].lower()) for cells in series)
    ):
        series = [cells[:-1] for cells in series]
    heads: list[str | None] = []
    columns: list[Column] = []
    for head, *cells in series:
        name, values = _head(head), [_number(undressed(cell)) for cell in cells]
        known = tuple(value for value in values if value)
        if len(known) < 2 or _number(undressed(head)):
            continue
        if len(known) < len(values):
            if name:
                return Listing(where)
            continue
        counting = known == tuple(map(number, range(1, len(known) + 1)))
        labelling = name in CUSTOMS["row number"] or (not name and not columns and len(series) > 2)
        if not (counting and labelling) and (name or not re.search(r"[$^\\²]", head)):
            heads.append(name)
            columns.append(known)
    names = [head for head in heads if head]
    if not columns or (not names and len(columns[0]) < 3):
        return None
    if len(set(names)) < len(names):
        return Listing(where)
    summed = [sum(v[:-1]) == v[-1] for v in (entries_of(column(cells)) for cells in columns)]
    if len(columns[0]) > 3 and any(summed):
        # A row of totals with no label shows by its type, or cannot be told from data.
        marked = any(re.search(r"\*\*|bf|^\s*$", cells[-1]) for cells in series)
        if marked and all(summed):
            columns = [cells[:-1] for cells in columns]
        elif marked or all(summed):
            return Listing(where)
    if names:
        return Listing(where, tuple(heads), tuple(columns))
    guess = f"the table at {where} gives the input and then the response"
    return Listing(where, (None, None), tuple(columns), True, guess) if len(columns) == 2 else None


@lru_cache(maxsize=REMEMBERED)
def points_in(text: str, where: str) -> Listing | None:
    """The points that a sentence lists, given with its formulas written out."""
    text = undressed(text)
    text = re.sub(
        r"(?<![a-zA-Z\\])[A-Z](?:_\{?\d\}?)?\s*=?\s*(?=\()|\([a-z]_\{?\d\}?,\s*[a-z]_\{?\d\}?\)\s*=",
        " ",
        text,
    )
    runs = [run for run in _POINTS.finditer(text) if run[0].count("(") > 2]
    if not runs:
        return None
    rows = [_numbers(pair) or () for pair in re.findall(_PAIR, runs[0][0])]
    if {len(row) for row in rows} != {2}:
        return Listing(where) if any(len(row) == 2 for row in rows) else None
    rest = text[runs[0].end() :]
    if len(rows) > MOST_ROWS or len(runs) > 1 or re.match(r"\W*\(", rest) or DOTS.search(rest[:12]):
        return Listing(where)
    axes = _AXES.search(text)
    heads = (axes[1], axes[2]) if axes else (None, None)
    return Listing(where, heads, tuple(zip(*rows, strict=True)), True)


def runs_in(formula: str, where: str) -> Iterator[Listing]:
    """`x = 1, 2, 3` and `x = \\{1, 2, 3\\}`."""
    for found in _RUN.finditer(undressed(re.sub(r"\\q?quad|\\\\", ", ", formula)).replace("&", "")):
        values = _numbers(found[3])
        if values and len(values) > 2 and (name := _name(found[1])):
            cut = DOTS.search(formula)
            yield Listing(where) if cut else Listing(where, (name,), (values,))
