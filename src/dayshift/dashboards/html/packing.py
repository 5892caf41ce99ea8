"""Data for the page's script. Packed, it is small, and holds no character that markup could read."""

import base64
import gzip
from typing import Any

from dayshift.encoding import to_json

LEVEL = 4


def pack(value: Any) -> str:
    """JSON, gzipped, in base64. `unpack` in `static/data.js` reverses it."""
    return pack_json(to_json(value))


def pack_json(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, LEVEL, mtime=0)).decode()
