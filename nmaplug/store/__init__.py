"""The result folder: `manifest.json`, `tables/*.csv` and, for posterior draws, `arrays/*.npy`."""

from nmaplug.store.loading import load
from nmaplug.store.saving import save

__all__ = ["load", "save"]
