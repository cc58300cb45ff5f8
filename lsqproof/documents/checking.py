"""Check documents: from paths or text to a report."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from lsqproof.documents.extraction.formulas import Formula, Scanner
from lsqproof.documents.extraction.rows import chains
from lsqproof.documents.judging.hearing import judge
from lsqproof.documents.meaning.amendments import amend
from lsqproof.documents.meaning.knowledge import Knowledge
from lsqproof.documents.meaning.statements import Statement, read_chains
from lsqproof.documents.report import Claim, Report
from lsqproof.documents.sources import Source, documents_in, read_text, sources_of, syntax_of
from lsqproof.errors import InputError

PathLike = str | os.PathLike[str]
_OPENINGS = ("", ".. math::", "```math", "```{math}")  # lines that lie before a formula's own


def check(
    *paths: PathLike,
    preamble: PathLike | Iterable[PathLike] = (),
    progress: Callable[[list[Path]], Iterable[Path]] = iter,
) -> Report:
    """Give a verdict on each relation in these files, and in the documents under these folders.

    `preamble` names files that hold macros. A file that cannot be read is listed in the report's
    `errors`, and the others are still checked.
    """
    roots = {file: root for root in map(Path, paths) for file in documents_in(root)}
    files = list({file.resolve(): file for file in roots}.values())
    macros = _preamble(preamble).macros
    report = Report()
    included = _included(files, roots)
    for file in progress([file for file in files if file.resolve() not in included]):
        scanner = _scanner(file, roots[file])
        scanner.macros |= macros
        try:
            syntax = syntax_of(file)
            _check(sources_of(read_text(file, syntax), syntax, str(file)), scanner, report)
        except InputError as error:
            report.errors.append(str(error))
    return report


def check_text(
    text: str,
    syntax: str = "markdown",
    path: str = "<text>",
    preamble: PathLike | Iterable[PathLike] = (),
) -> Report:
    """`check` for text in hand, whose `syntax` is markdown, latex, rst or notebook."""
    report = Report()
    _check(sources_of(text, syntax, path), Scanner(macros=_preamble(preamble).macros), report)
    return report


def _scanner(file: Path, root: Path) -> Scanner:
    """The project is the repository that holds the file, else the folder that was named."""
    folder = (root if root.is_dir() else file.parent).resolve()
    project = next((p for p in (folder, *folder.parents) if (p / ".git").exists()), folder)
    return Scanner(project, file.parent, included={file.resolve()})


def _preamble(paths: PathLike | Iterable[PathLike]) -> Scanner:
    found = Scanner()
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        scanner = replace(_scanner(path, path), macros=found.macros)
        syntax = "latex" if path.suffix in (".sty", ".cls", ".txt") else syntax_of(path)
        _formulas(sources_of(read_text(path, syntax), syntax, str(path)), scanner)
    return found


def _included(files: list[Path], roots: dict[Path, Path]) -> set[Path]:
    """The files that another of them inputs, which are checked there and with its macros."""
    found: set[Path] = set()
    for file in files if len(files) > 1 else ():
        if syntax_of(file) == "latex" and file.resolve() not in found:
            scanner = _scanner(file, roots[file])
            try:
                _formulas(sources_of(read_text(file, "latex"), "latex", str(file)), scanner)
            except InputError:
                continue  # it is reported when it is checked
            found |= scanner.included - {file.resolve()}
    return found


def _formulas(sources: list[Source], scanner: Scanner) -> list[Formula]:
    return [formula for source in sources for formula in scanner.formulas(source)]


def _check(sources: list[Source], scanner: Scanner, report: Report) -> None:
    statements = read_chains(chains(_formulas(sources, scanner)))
    amend(statements)
    knowledge = Knowledge(statements)
    for position, statement in enumerate(statements):
        for claim in _judged(knowledge, position, statement):
            if claim.verdict in ("refuted", "undecided") and _is_silenced(
                claim, statement.chain.formula
            ):
                claim = Claim(claim.place, "assumed", "silenced by a comment")
            report.claims.append(claim)
    report.notes += scanner.notes
    report.files += 1


def _judged(knowledge: Knowledge, position: int, statement: Statement) -> list[Claim]:
    try:
        return judge(knowledge, position, statement)
    except Exception as error:  # one formula never stops the rest
        reason = f"internal error, please report it: {error!r}"
        return [Claim(link.place, "undecided", reason) for link in statement.links]


def _is_silenced(claim: Claim, formula: Formula) -> bool:
    """By a comment on one of the row's lines, or on a line of its own above the row or formula."""
    source = claim.place.source
    if not (silencers := source.silencers):
        return False
    if not silencers.keys().isdisjoint(range(claim.line, claim.place.end_line + 1)):
        return True
    start = formula.place.line
    lines = (n for n in range(start - 1, max(start - 6, 0), -1) if source.line(n) not in _OPENINGS)
    return any(silencers.get(n) for n in (claim.line - 1, next(lines, 0)))
