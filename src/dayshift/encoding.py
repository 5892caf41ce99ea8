"""Canonical JSON, digests and seeded randomness: the same on every machine."""

import hashlib
import random
from typing import Any

import orjson
from pydantic_core import to_jsonable_python


def _jsonable(value: Any) -> Any:
    # A set's order depends on the hash seed, which would break replay.
    return sorted(value, key=repr) if isinstance(value, set | frozenset) else to_jsonable_python(value)


def to_json(value: Any) -> bytes:
    """JSON with keys in their own order. Dates, decimals, sets and pydantic models are converted."""
    return orjson.dumps(value, default=_jsonable, option=orjson.OPT_NON_STR_KEYS)


def canonical(value: Any) -> bytes:
    """JSON with sorted keys, for hashing."""
    return orjson.dumps(value, default=_jsonable, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_SORT_KEYS)


def plain(value: Any) -> Any:
    """A copy of `value` as it will read back from disk."""
    return orjson.loads(to_json(value))


def digest(value: Any) -> str:
    """128 bits of the sha256 of `value`, in hex."""
    return hashlib.sha256(canonical(value)).hexdigest()[:32]


def stream(*names: object) -> random.Random:
    """A random stream that depends on `names` alone."""
    return random.Random(int(digest(names), 16))
