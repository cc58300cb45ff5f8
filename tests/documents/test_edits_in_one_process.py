"""What a process remembers of one version of a text changes no verdict on the next."""

import subprocess
import sys

from lsqproof import check

TEXT = r"""# The line

Let $y_i = a + b x_i + \varepsilon_i$, and minimise
$$Q(a, b) = \sum_{i=1}^n (y_i - a - b x_i)^2.$$

# Its gradient

$$\frac{\partial Q}{\partial a} = -2 \sum_{i=1}^n (y_i - a - b x_i)$$

$$\sum (x_i - \bar x)^2 = \sum x_i^2 - \bar x^2$$

# In matrices

Let $X \in \mathbb{R}^{n \times p}$ and $y = X \beta + \varepsilon$. Least squares gives
$$\hat\beta = (X^T X)^{-1} X y.$$
"""
EDITS = [
    ("# Its gradient", "More words.\n\n# Its gradient"),
    ("Q(a, b) = ", "Q(a, b) = 2 "),
    (r"\sum_{i=1}^n (y_i - a - b x_i)^2", r"\sum_{i=1}^m (y_i - a - b x_i)^2"),
    (r"n \times p", r"n \times n"),
    ("# In matrices\n\n", ""),
]
FRESH = "import sys, lsqproof; print(ascii(lsqproof.check(sys.argv[1], jobs=1).as_dict()))"


def test_each_edit_is_judged_as_by_a_new_process(tmp_path, monkeypatch):
    monkeypatch.setenv("LSQPROOF_CACHE", "off")
    path, text, seen = tmp_path / "notes.md", TEXT, set()
    for old, new in [("", ""), *EDITS]:
        path.write_text(text := text.replace(old, new))
        seen.add(warm := ascii(check(path, jobs=1).as_dict()))
        assert (
            subprocess.check_output([sys.executable, "-c", FRESH, path], text=True).strip() == warm
        )
    assert len(seen) > len(EDITS) - 1
