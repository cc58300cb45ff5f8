"""Time `lsqproof check`: on real documents beside version 0.1.0, in the editor, and on books.

python benchmarks/check.py documents FOLDER
python benchmarks/check.py editor FILE...
python benchmarks/check.py book [CHAPTERS...]
"""

import asyncio
import compileall
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, product
from pathlib import Path
from random import Random
from string import Template

from timing import IMPORTS, LSQPROOF, print_table, process

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "98a5ca4"
EDITS = 12
# The release crashes on some documents, which would end its run early.
EACH_FILE = """import contextlib, pathlib, sys, lsqproof
for path in filter(pathlib.Path.is_file, sorted(pathlib.Path(sys.argv[1]).rglob("*"))):
    with contextlib.suppress(Exception):
        lsqproof.check(path)"""

# Thirty links. Each chapter has letters and a constant of its own, so that little can be cached.
CHAPTER = Template(
    r"""
\chapter{Number @number}

The model is @@y_i = @a + @b x_i + \varepsilon_i@@, and we minimise

\[ Q(@a, @b) = @scale \sum_{i=1}^n \varepsilon_i^2 = @scale \sum_{i=1}^n (y_i - @a - @b x_i)^2. \]

\begin{align}
\frac{\partial Q}{\partial @a} &= @scale \sum 2 (y_i - @a - @b x_i) (-1) \\
&= -2 \cdot @scale \left( \sum y_i - n @a - @b \sum x_i \right) = 0 \\
\frac{\partial Q}{\partial @b} &= -2 \cdot @scale \sum x_i (y_i - @a - @b x_i) = 0 \\
n @a + @b \sum x_i &= \sum y_i \\
@a \sum x_i + @b \sum x_i^2 &= \sum x_i y_i \\
\hat{@a} &= \frac{1}{n} \sum y_i - \frac{\hat{@b}}{n} \sum x_i = \bar{y} - \hat{@b} \bar{x} \\
\hat{@b} &= \frac{\sum x_i y_i - n \bar{x} \bar{y}}{\sum x_i^2 - n \bar{x}^2} \\
&= \frac{\sum (x_i - \bar{x}) (y_i - \bar{y})}{\sum (x_i - \bar{x})^2} = \frac{S_{xy}}{S_{xx}} \\
\sum (x_i - \bar{x})^2 &= \sum (x_i^2 - 2 x_i \bar{x} + \bar{x}^2) \\
&= \sum x_i^2 - 2 n \bar{x}^2 + n \bar{x}^2 = \sum x_i^2 - n \bar{x}^2 \ge 0
\end{align}

With matrices,

\begin{align}
J(@w) &= \| y - X @w \|^2 = (y - X @w)^T (y - X @w) \\
&= y^T y - 2 @w^T X^T y + @w^T X^T X @w \\
\nabla J(@w) &= -2 X^T y + 2 X^T X @w = 0 \\
X^T X \hat{@w} &= X^T y \\
\hat{@w} &= (X^T X)^{-1} X^T y \\
H &= X (X^T X)^{-1} X^T \\
H H &= X (X^T X)^{-1} X^T X (X^T X)^{-1} X^T = H \\
X^T (y - H y) &= 0
\end{align}
""".replace("@@", "$$").replace("@", "$")
)
LINKS = 30


def seconds_of(command):
    """Those of the processor, the workers' included, and of the clock; and the peak megabytes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall, megabytes = process(command, repeats=1)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, wall, megabytes


def documents(scratch, folder):
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE, "lsqproof"])
    subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
    compileall.compile_dir(scratch, quiet=1)
    command = [*LSQPROOF, "check", Path(folder).resolve(), "--format", "json"]
    os.chdir(scratch)  # where Python finds the release
    runs = {"version 0.1.0": seconds_of([sys.executable, "-c", EACH_FILE, command[-3]])}
    os.chdir(ROOT)
    runs |= {name: seconds_of(command) for name in ("empty cache", "full cache")}
    old_cpu, old_wall, _ = runs["version 0.1.0"]
    print_table(
        ("run", "processor, s", "of 0.1.0", "clock, s", "of 0.1.0", "MB"),
        [
            (
                name,
                f"{cpu:.1f}",
                f"{cpu / old_cpu:.3f}",
                f"{wall:.1f}",
                f"{wall / old_wall:.3f}",
                round(mb),
            )
            for name, (cpu, wall, mb) in runs.items()
        ],
    )


def doubled(lines, k):
    """The right side of one line, on which later ones may depend."""
    return [*lines[:k], "= 2 ".join(lines[k].rsplit("=", 1)), *lines[k + 1 :]]


def lengthened(lines, k):
    """By a blank line after this paragraph, which moves all that follows."""
    end = next((j for j in range(k, len(lines)) if not lines[j].strip()), len(lines))
    return [*lines[:end], "", *lines[end:]]


async def waits(path, edit):
    """From each edit to its diagnostics."""
    from lsprotocol import types
    from pygls.lsp.client import LanguageClient

    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda x: published.put_nowait(x))
    await client.start_io(*LSQPROOF, "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    uri, lines, found = path.resolve().as_uri(), path.read_text().split("\n"), []
    item = types.TextDocumentItem(uri, "", 0, "\n".join(lines))
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await published.get()
    equations = [k for k, line in enumerate(lines) if "=" in line and "\\" in line]
    for version, k in enumerate(Random(0).sample(equations, EDITS), 1):
        edited = edit(lines, k)
        lines = edited if edit is lengthened else lines
        document = types.VersionedTextDocumentIdentifier(version, uri)
        change = types.TextDocumentContentChangeWholeDocument("\n".join(edited))
        start = time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await published.get()
        found.append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return found


def editor(scratch, *files):
    imports, rows = process(IMPORTS, repeats=5)[0], []
    for path, edit in product(map(Path, files), (doubled, lengthened)):
        os.environ["LSQPROOF_CACHE"] = tempfile.mkdtemp(dir=scratch)
        median = statistics.median(found := asyncio.run(waits(path, edit)))
        figures = f"{median:.2f}", f"{median / imports:.2f}×", f"{max(found):.2f}"
        rows.append((path.name, edit.__name__, *figures))
    print_table(("chapter", "edit", "median, s", "of the imports", "slowest, s"), rows)


def book(scratch, *counts):
    """As a folder of files, and as one LaTeX document that inputs them."""
    os.environ["LSQPROOF_CACHE"], rows = "off", []
    for count, whole in product(map(int, counts or (100, 400)), (False, True)):
        folder = Path(tempfile.mkdtemp(dir=scratch))
        letters = cycle(product("acg", "bhq", ("w", r"{\theta}", r"{\beta}")))
        for k, (a, b, w) in zip(range(count), letters, strict=False):
            text = CHAPTER.substitute(number=k, scale=k + 2, a=a, b=b, w=w)
            (folder / f"{k}.tex").write_text(text)
        if whole:
            (folder / "book.tex").write_text("".join(f"\\input{{{k}}}\n" for k in range(count)))
        cpu, wall, megabytes = seconds_of([*LSQPROOF, "check", folder])
        each = f"{1000 * cpu / (count * LINKS):.1f}"
        rows.append(
            (count, "one book" if whole else "apart", f"{wall:.0f}", each, round(megabytes))
        )
    print_table(("files", "read as", "clock, s", "processor ms a relation", "MB a process"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LSQPROOF_CACHE"] = str(Path(scratch, "cache"))
        {"documents": documents, "editor": editor, "book": book}[sys.argv[1]](
            scratch, *sys.argv[2:]
        )
