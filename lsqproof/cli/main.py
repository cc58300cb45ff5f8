"""The `lsqproof` command: dispatch, and the exit status of whatever goes wrong."""

import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from lsqproof import __version__
from lsqproof.errors import InputError
from lsqproof.files import printable

COMMANDS = {
    "derive": "Derive a model's least-squares solution, prove each step and cross-check it.",
    "prove": "Decide one LaTeX claim, for every sample size.",
    "check": "Check every formula in documents, like a linter.",
    "fit": "Fit a table exactly.",
    "audit": "Test a solver against the exact answer.",
}


def _parser(arguments: Sequence[str]) -> ArgumentParser:
    parser = ArgumentParser(prog="lsqproof", description="Least squares that can be checked.")
    parser.add_argument("--version", action="version", version=f"lsqproof {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, job in COMMANDS.items():
        command = commands.add_parser(name, help=job, description=job)
        if name in arguments[:1]:
            module = import_module(f"lsqproof.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        options = _parser(arguments).parse_args(arguments)
        return int(options.run(options))
    except BrokenPipeError:
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"lsqproof: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("lsqproof: interrupted", file=sys.stderr)
        return 130
