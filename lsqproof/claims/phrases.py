"""Givens that people state in words, such as "x not all equal", put into formulas."""

import re

_NAME = r"(?P<name>\\[a-zA-Z]+\{\\?[a-zA-Z]+\}|\\[a-zA-Z]+|[a-zA-Z])"
_FORMULAS = {
    r"(values )?(not all (equal|the same|identical)|not constant|non-?constant)": (
        r"\sum_i (@_i - \bar{@})^2 > 0"
    ),
    r"(all equal|constant)": r"@_i = \bar{@}",
    r"not all zero": r"\sum_i @_i^2 > 0",
    r"symmetric": r"@^T = @",
    r"(symmetric,? (and )?)?positive[ -]definite|spd": r"@ \succ 0",
    r"(symmetric,? (and )?)?positive[ -]semi-?definite|psd": r"@ \succeq 0",
    r"invertible|non-?singular": r"\det(@) \ne 0",
    r"orthogonal|orthonormal columns": r"@^T @ = I",
    r"idempotent": r"@ @ = @",
    r"symmetric,? (and )?idempotent": r"@^T = @, \quad @ @ = @",
    r"full column rank": r"\det(@^T @) \ne 0",
    r"full row rank": r"\det(@ @^T) \ne 0",
}


def as_formula(text: str) -> str:
    """The formula that a phrase stands for; any other text as it is."""
    words = re.sub(r"\\(?:text|textrm|mbox)\{([^{}]*)\}|\\[ ,;]|\\quad|[$~]", r" \1 ", text)
    words = " ".join(words.split()).removeprefix("the ").removesuffix(".")
    if found := re.fullmatch(
        rf"{_NAME}(_\{{?[a-z]\}}?)? (?:(?:is|are|has|of) )?(?P<rest>[A-Za-z, -]+)", words
    ):
        for phrase, formula in _FORMULAS.items():
            if re.fullmatch(phrase, found["rest"].lower()):
                return formula.replace("@", found["name"])
    return text
