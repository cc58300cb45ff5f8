"""`lsqproof check`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from lsqproof.cli.output import add_output_options, as_json, chosen_format, emit
from lsqproof.errors import InputError
from lsqproof.files import printable, refuse_overwriting

_VERDICTS = ("refuted", "undecided", "conditional", "assumed", "proved")
_MANY_FILES = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input"
    )
    parser.add_argument(
        "--preamble",
        action="append",
        default=[],
        metavar="FILE",
        help="read macros from this file first",
    )
    parser.add_argument(
        "--show",
        action="append",
        default=[],
        choices=(*_VERDICTS, "all"),
        help="list these verdicts as well as the refuted",
    )
    parser.add_argument("--strict", action="store_true", help="fail on undecided claims too")
    parser.add_argument(
        "--syntax",
        choices=("markdown", "latex", "rst", "notebook"),
        default="markdown",
        help="of standard input (default: markdown)",
    )
    add_output_options(parser, ("text", "json", "github"))


def run(options: Namespace) -> int:
    from lsqproof.documents.checking import check, check_text
    from lsqproof.documents.sources import LARGEST_NOTEBOOK, decode, documents_in

    paths = [path for path in options.paths if path != "-"]
    inputs = [*options.preamble, *(file for path in paths for file in documents_in(Path(path)))]
    if options.output:
        refuse_overwriting(options.output, inputs)
    report = check(*paths, preamble=options.preamble, progress=_progress)
    if "-" in options.paths:
        text = decode(sys.stdin.buffer.read(LARGEST_NOTEBOOK + 1), "<stdin>", options.syntax)
        piped = check_text(text, options.syntax, "<stdin>", options.preamble)
        report.claims += piped.claims
        report.notes += piped.notes
        report.files += 1
    if not report.files:
        raise InputError("; ".join(report.errors) or f"no documents in {', '.join(paths)}")

    show = {"refuted", *options.show, *(["undecided"] if options.strict else [])}
    show = set(_VERDICTS) if "all" in show else show
    inputs += {claim.path for claim in report.claims}
    format = chosen_format(options)
    if format == "json":
        emit(options, as_json(report.as_dict()), inputs)
    elif format == "github":
        emit(options, report.annotations(show, options.strict), inputs)
    elif options.output or not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        emit(options, report.text(show), inputs)
    else:
        print(report.text(show, colour=True))
    if format == "json" or options.output:
        for error in report.errors:
            print(f"lsqproof: {printable(error)}", file=sys.stderr)
    return 2 if report.errors else int(report.failed(options.strict))


def _progress(files: list[Path]) -> Iterable[Path]:
    if len(files) < _MANY_FILES or not sys.stderr.isatty():
        return files
    from rich.console import Console
    from rich.progress import track

    return track(files, "Checking", console=Console(stderr=True), transient=True)
