"""A solver in any language, run as a child process and spoken to in lines of text."""

import os
import shlex
import signal
import subprocess
import sys
import warnings
import weakref
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Thread

import numpy as np

from lsqproof.auditing.settings import Settings
from lsqproof.datasets.recipes import Array
from lsqproof.errors import InputError

LONGEST_LINE = 1 << 16


class ProgramError(Exception):
    """The program refused a problem, in words or by its exit status."""


class NoAnswer(BaseException):
    """A crash, which is never a refusal. No `except Exception` in a solver may swallow it."""


class OutOfTime(NoAnswer):
    """One call passed its time limit."""


def request(X: Array, *vectors: Array) -> str:
    """A line `n m`, then n lines, each with a row of X, its y, and its weight if any."""
    table = np.column_stack([X, *vectors])
    rows = (" ".join(map(repr, row)) for row in table.tolist())
    return "\n".join([f"{len(table)} {table.shape[1] - len(vectors)}", *rows, ""])


class Program:
    """A command to audit. It starts on first use, with no shell, and again whenever it has ended.

    To each `request` it answers with a line of coefficients, which lines `warning TEXT` may
    precede, or with a line `error TEXT`.
    """

    def __init__(self, command: str | Sequence[str | os.PathLike[str]]):
        try:
            words = shlex.split(command) if isinstance(command, str) else command
        except ValueError as error:
            raise InputError(f"cannot split the command into words: {error}") from None
        self.command = [os.fspath(word) for word in words]
        if not self.command:
            raise InputError("the command is empty")
        self.timeout = Settings.timeout
        self._child: _Child | None = None

    def __repr__(self) -> str:
        return f"Program({self.command!r})"

    def __call__(self, X: Array, *vectors: Array) -> list[float] | str:
        """The coefficients, or the program's line as it stands if that is not numbers."""
        *cautions, answer = self._ask(request(X, *vectors).encode())
        for caution in cautions:
            warnings.warn(caution, stacklevel=2)
        if answer.lower().startswith("error"):
            raise ProgramError(answer[len("error") :].lstrip(": "))
        try:
            return [float(word) for word in answer.replace(",", " ").split()]
        except ValueError:
            return answer

    def start(self) -> "_Child":
        self._child = self._child or _Child(self.command)
        return self._child

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None

    def _ask(self, message: bytes) -> list[str]:
        has_answered = self._child is not None and self._child.has_answered
        child = self.start()
        try:
            return child.worker.submit(child.exchange, message).result(self.timeout)
        except TimeoutError:
            self.close()
            raise OutOfTime(
                f"no answer in {self.timeout:g} s (a program must print and flush each answer"
                " without waiting for the end of its input)"
            ) from None
        except EOFError:
            self.close()
        if has_answered:  # it may be a program that solves one problem and ends
            return self._ask(message)
        raise child.epitaph()


class _Child:
    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._process = process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot run {command[0]}: {getattr(error, 'strerror', error)}"
            ) from None
        assert process.stdin and process.stdout and process.stderr
        self._input, self._output, errors = process.stdin, process.stdout, process.stderr
        self._complaints: deque[bytes] = deque(maxlen=3)
        lines = iter(lambda: errors.readline(200), b"")
        listener = Thread(target=self._complaints.extend, args=(lines,), daemon=True)
        listener.start()
        self.worker = ThreadPoolExecutor(1)
        self.has_answered = False
        self.stop = weakref.finalize(self, _stop, process, listener)

    def exchange(self, message: bytes) -> list[str]:
        with suppress(OSError):  # it has stopped reading, and its output says why
            self._input.write(message)
            self._input.flush()
        lines: deque[str] = deque(maxlen=10)
        while line := self._output.readline(LONGEST_LINE):
            if text := line.decode("utf-8-sig", "replace").strip():
                lines.append(text)
                if not text.lower().startswith("warning"):
                    self.has_answered = True
                    return list(lines)
        self._process.wait()
        raise EOFError

    def epitaph(self) -> BaseException:
        status = self._process.returncode
        said = " ".join(b"".join(self._complaints).decode(errors="replace").split())
        said = f": {said}" if said else ""
        if status > 0 or status == -signal.SIGABRT:  # the way of an uncaught exception
            return ProgramError(f"exit status {status}{said}")
        how = f"was killed by signal {-status}" if status else "ended without an answer"
        return NoAnswer(f"the program {how}{said}")


def _stop(process: "subprocess.Popen[bytes]", listener: Thread) -> None:
    """End the program and whatever it started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    listener.join(1)
    if not listener.is_alive():  # else a stray descendant holds the pipes, and closing would wait
        with suppress(OSError):
            process.__exit__(None, None, None)
