"""`lsqproof audit`: test a solver against the exact answer."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

from lsqproof.auditing.settings import (
    CONSTRAINTS,
    KINDS,
    PRECISIONS,
    SIGNATURES,
    SINGULAR_POLICIES,
    Settings,
)
from lsqproof.cli.output import add_output_options, as_json, chosen_format, emit
from lsqproof.errors import InputError
from lsqproof.files import refuse_overwriting, refuse_sharing
from lsqproof.memory import seldom_collecting


def configure(parser: ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument(
        "target",
        nargs="?",
        metavar="MODULE:FUNCTION",
        help="a function or estimator, as in numpy.linalg:lstsq or fit.py:solve",
    )
    subject.add_argument(
        "--command",
        dest="program",
        metavar="COMMAND",
        help="a program, run with no shell. It reads `n m` and n rows of X and y, prints a line of"
        " coefficients or `error TEXT`, flushes, and repeats",
    )
    subject.add_argument("--export", type=Path, metavar="DIR", help="write the cases as JSON files")
    subject.add_argument("--list", action="store_true", help="list the families and the kinds")

    add = parser.add_argument
    add(
        "--signature",
        choices=SIGNATURES,
        help="matrix (default): f(X, y) gives the coefficients; line: f(x, y) gives slope and"
        " intercept; with-intercept: f(X, y) gives the slopes, then an intercept of its own;"
        " rolling: f(X, y, window) gives a row of coefficients for each row of X",
    )
    add("--weights", action="store_true", help="the solver also takes weights")
    add("--ridge", action="store_true", help="the solver is f(X, y, ridge)")
    add("--constraint", choices=CONSTRAINTS, help="b ≥ 0, or C·b = d for f(X, y, C, d)")
    add("--singular", choices=SINGULAR_POLICIES, help="what a singular X must get (default: any)")
    add("--precision", choices=PRECISIONS, help="single: give every case as float32")
    add(
        "--include",
        action="append",
        metavar="FAMILY",
        help="overflow, missing-values, integers, several-outputs, complex or sparse",
    )
    add("--only", action="append", metavar="NAME", help="run just this family or case")
    add("--waive", action="append", default=[], metavar="NAME=REASON", help="a family or a kind")
    add("--seed", type=int, metavar="N", help="of the generated data (default: 0)")
    add("--max-rows", type=int, metavar="N", help="leave out taller cases")
    add("--timeout", type=float, metavar="SECONDS", help="for one call (default: 20)")
    add("--all", action="store_true", help="show every failure, not one of each cause")
    add("--plot", type=Path, metavar="FILE", help="draw digits against conditioning")
    add_output_options(parser)


@seldom_collecting()
def run(options: Namespace) -> int:
    is_json = chosen_format(options) == "json"
    for path in filter(None, (options.output, options.plot)):
        refuse_overwriting(path, ())
    if options.output and options.plot:
        refuse_sharing(options.output, [options.plot])
    if options.list or options.export:
        if options.plot:
            raise InputError("--plot needs a solver to audit")
        content, text = _listing() if options.list else _export(options)
        emit(options, as_json(content) if is_json else text)
        return 0

    from lsqproof.auditing.audits import run_cases
    from lsqproof.auditing.cases import cases
    from lsqproof.auditing.pace import Pace
    from lsqproof.auditing.programs import Program
    from lsqproof.auditing.subjects import Subject
    from lsqproof.solvers.threads import blas_threads

    if options.plot:
        from lsqproof.auditing.plot import plot_format, save_plot

        plot_format(options.plot)
    solver = options.target if options.program is None else Program(options.program)
    # The solver has a process of its own, from which our idle threads would take a core.
    with blas_threads(), closing(Subject(solver, **_settings(options))) as subject:
        inputs = subject.profile.sources
        for path in filter(None, (options.output, options.plot)):
            refuse_overwriting(path, inputs)
        report = run_cases(subject, cases(subject.settings), Pace())
    if options.plot:
        save_plot(report, options.plot, inputs)
    emit(options, as_json(report.as_dict()) if is_json else report.text(options.all), inputs)
    return 0 if report.passed else 1


def _settings(options: Namespace) -> dict[str, Any]:
    names = [entry.name for entry in fields(Settings)]
    given = {name: getattr(options, name) for name in names if getattr(options, name) is not None}
    return {**given, "waive": dict(waiver.partition("=")[::2] for waiver in options.waive)}


def _export(options: Namespace) -> tuple[object, str]:
    from lsqproof.auditing.export import export_cases, is_export_name

    if options.output and is_export_name(
        name := os.path.basename(os.path.realpath(options.output))
    ):
        refuse_sharing(options.output, [options.export / name])
    count = len(export_cases(options.export, **_settings(options)))
    content = {"folder": str(options.export), "cases": count}
    return content, f"wrote {count} cases to {options.export}"


def _listing() -> tuple[object, str]:
    from lsqproof.datasets import catalogue

    groups = {
        "optional": catalogue.OPTIONAL,
        "estimators": catalogue.FOR_ESTIMATORS,
        "ridge": catalogue.ONLY_FOR_RIDGE,
        "rolling": catalogue.ONLY_FOR_WINDOWS,
        "constraints": catalogue.ONLY_FOR_CONSTRAINTS,
    }
    families = {
        name: family.summary
        + "".join(f" ({tag})" for tag, group in groups.items() if family in group)
        for name, family in catalogue.FAMILIES.items()
    }
    content = {"families": families, "kinds": KINDS}
    sections = (
        "\n".join([title, *(f"  {name:23}{summary}" for name, summary in entries.items())])
        for title, entries in content.items()
    )
    return content, "\n\n".join(sections)
