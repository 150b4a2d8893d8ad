import pytest

from ratchet.evolve import relocking


@pytest.mark.parametrize(
    ("frozen", "thawed"),
    [
        ("npm ci --no-audit", "npm install --no-audit"),
        ("pnpm install --frozen-lockfile", "pnpm install --no-frozen-lockfile"),
        ("yarn install --frozen-lockfile", "yarn install"),
        ("uv venv && uv sync --frozen --inexact", "uv venv && uv sync --inexact"),
        ("uvx poetry install", "uvx poetry lock && uvx poetry install"),
        ("make --locked", "make --locked"),
    ],
)
def test_setup_is_let_to_update_its_lock_file(frozen, thawed):
    assert relocking.thawed([frozen]) == (thawed,)
