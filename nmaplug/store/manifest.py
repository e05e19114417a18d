"""`manifest.json`, which ends in a checksum of all that it holds."""

import json
import math
from typing import Any, TypeAlias

import msgspec

from nmaplug.store.publish import sha256

Manifest: TypeAlias = dict[str, Any]

FORMAT = "nmaplug result"
FORMAT_VERSION = 2
MANIFEST = "manifest.json"


def plain(value: Any) -> Any:
    """A value as JSON holds it. JSON has no infinity or NaN, so those become text."""

    def finite(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: finite(item) for key, item in part.items()}
        if isinstance(part, tuple | list):
            return list(map(finite, part))
        return str(part) if isinstance(part, float) and not math.isfinite(part) else part

    return finite(msgspec.to_builtins(value, enc_hook=lambda number: number.item()))


def sealed(manifest: Manifest) -> bytes:
    """The checksum is that of this same text with an empty one, so R can check it too."""
    return _text(manifest | {"checksum": _checksum(manifest)})


def is_intact(manifest: Manifest) -> bool:
    return bool(manifest.get("checksum") == _checksum(manifest))


def parsed(content: bytes) -> Manifest | None:
    """None unless this is a manifest of nmaplug's."""
    try:
        manifest = json.loads(content)
    except ValueError:
        return None
    return manifest if isinstance(manifest, dict) and manifest.get("format") == FORMAT else None


def _checksum(manifest: Manifest) -> str:
    return sha256(_text(manifest | {"checksum": ""}))


def _text(manifest: Manifest) -> bytes:
    return (json.dumps(manifest, indent=1, ensure_ascii=False) + "\n").encode(errors="replace")
