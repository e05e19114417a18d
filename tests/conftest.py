"""Tests that need a program or the public data skip without them, but not in CI.

There, only the needs that NMAPLUG_MAY_SKIP names may be missing.
"""

import importlib.util
import os
import shutil

import pytest
from hypothesis import settings

from tests.paths import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# Tests run side by side, and never download the published data.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("NMAPLUG_DATA_DIR", str(SHARED / "data"))

AVAILABLE = {
    "r": bool(shutil.which("Rscript") and importlib.util.find_spec("rpy2")),
    "quarto": bool(shutil.which("quarto")),
    "chromium": bool(shutil.which("chromium")),
    "actionlint": bool(shutil.which("actionlint")),
    "shared": (SHARED / "data").is_dir(),
}
MAY_SKIP = os.environ.get("NMAPLUG_MAY_SKIP", "").split()


def pytest_runtest_setup(item):
    for need, available in AVAILABLE.items():
        if item.get_closest_marker(need) and not available:
            if os.environ.get("CI") and need not in MAY_SKIP:
                pytest.fail(f"CI must provide: {need}")
            pytest.skip(f"not available here: {need}")
