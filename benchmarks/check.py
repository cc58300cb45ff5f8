"""Time `lsqproof check` on a page and on books, beside Python's import of SymPy and NumPy.

python benchmarks/check.py [LINKS...]
"""

import sys
import tempfile
from itertools import cycle, product
from pathlib import Path
from string import Template

from timing import IMPORTS, LSQPROOF, print_table, process

# Thirty links. Each chapter has letters and a constant of its own, so that little can be cached.
CHAPTER = Template(
    r"""
# Chapter @number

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


def book(links):
    letters = cycle(product("acg", "bhq", ("w", r"{\theta}", r"{\beta}")))
    chapters = zip(range(1, links // LINKS + 1), letters, strict=False)
    return "".join(
        CHAPTER.substitute(number=k, scale=k + 1, a=a, b=b, w=w) for k, (a, b, w) in chapters
    )


def main():
    imports, _ = process(IMPORTS)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for links in map(int, sys.argv[1:] or (30, 300, 3000)):
            path = Path(folder, "book.md")
            path.write_text(book(links))
            seconds, megabytes = process(
                [*LSQPROOF, "check", path], repeats=3 if links < 300 else 1
            )
            each = f"{1000 * seconds / links:.1f}"
            rows.append(
                (links, f"{seconds:.2f}", f"{seconds / imports:.1f}×", each, round(megabytes))
            )
    print_table(("links", "seconds", "of `import sympy, numpy`", "ms a link", "MB"), rows)


if __name__ == "__main__":
    main()
