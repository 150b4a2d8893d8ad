#!/bin/sh
# One cycle, for cron. Arguments go to `ratchet evolve`, for example:
#   23 */8 * * * /path/to/ratchet/scripts/evolve.sh --push >> "$HOME/ratchet.log" 2>&1
set -eu
cd "$(dirname "$0")/.."
PATH="$PATH:$HOME/.local/bin" exec uv run --locked ratchet evolve "$@"
