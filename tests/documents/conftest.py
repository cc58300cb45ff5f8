import pytest

from lsqproof import check_text


def page(*blocks):
    """Markdown in which each block is a displayed formula, unless it is prose with its own `$`."""
    return "\n\n".join(block if "$" in block else f"$$\n{block}\n$$" for block in blocks) + "\n"


@pytest.fixture(scope="session")
def claims():
    def run(*blocks):
        found = check_text(page(*blocks)).claims
        assert not [claim for claim in found if "internal error" in claim.reason]
        return found

    return run


@pytest.fixture(scope="session")
def verdicts(claims):
    """The first letter of each verdict, in order."""
    return lambda *blocks: "".join(claim.verdict[0] for claim in claims(*blocks))
