"""Prices and context windows, from genai-prices."""

import hashlib
import importlib.util
import os
import pickle
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ratchet.core import paths
from ratchet.core.messages import Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

    Listing = tuple[Provider, ModelInfo] | None


def priced(usage: Usage, model: str, price_list: str | None) -> Usage:
    if usage.cost:  # the service stated it
        return usage
    if not (listing := _listing(model, price_list)):
        return replace(usage, unpriced_tokens=usage.tokens)
    import genai_prices

    counted = genai_prices.Usage(
        input_tokens=max(usage.input_tokens, usage.cache_read_tokens + usage.cache_write_tokens),
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    return replace(usage, cost=float(listing[1].calc_price(counted, listing[0]).total_price))


def context_window(model: str, price_list: str | None) -> int | None:
    listing = _listing(model, price_list)
    return listing[1].context_window if listing else None


@cache
def _listing(model: str, price_list: str | None) -> "Listing":
    """The whole price table is slow to load and large, so the one entry in use is kept on disk."""
    if not price_list:
        return None
    spec = importlib.util.find_spec("genai_prices")
    installed = os.stat(spec.origin).st_mtime_ns if spec and spec.origin else 0
    name = hashlib.sha256(repr((installed, price_list, model)).encode()).hexdigest()[:20]
    with suppress(OSError, pickle.PickleError, EOFError):
        kept: Listing = pickle.loads((paths.home() / "cache" / "prices" / name).read_bytes())
        return kept
    listing = _look_up(model, price_list)
    with suppress(OSError):
        paths.write_atomically(paths.private_folder("cache", "prices") / name, pickle.dumps(listing))
    return listing


def _look_up(model: str, price_list: str) -> "Listing":
    import dataclasses

    from genai_prices.data_snapshot import get_snapshot

    for provider_id in (price_list, None):  # a gateway may serve another maker's model
        with suppress(LookupError):
            provider, found = get_snapshot().find_provider_model(model, None, provider_id, None)
            return dataclasses.replace(provider, models=[], extractors=None), found
    return None
