import pytest

from ratchet.evolve import relocking


@pytest.mark.parametrize(
    ("frozen", "thawed"),
    [
        ("npm ci --no-audit", "npm install --no-audit"),
        ("pnpm install --frozen-lockfile", "pnpm install --no-frozen-lockfile"),
        ("yarn install --frozen-lockfile", "yarn install"),
        ("uv venv && uv sync --frozen --inexact", "uv venv && uv sync --inexact"),
        ("a && V=1 uv tool run poetry install", "a && V=1 uv tool run poetry lock && V=1 uv tool run poetry install"),
        ("make --locked", "make --locked"),
    ],
)
def test_setup_is_let_to_update_its_lock_file(frozen, thawed):
    assert relocking.thawed([frozen]) == (thawed,)
