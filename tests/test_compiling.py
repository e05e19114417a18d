"""The cache of machine code, tried on a small package that has nmaplug's own `compiled`."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.paths import ROOT

FILES = {
    "__init__.py": "",
    "constants.py": "FACTOR = 2\n",
    "unrelated.py": "",
    "inner.py": """
from nmaplug.core.arrays import kernel
from nmaplug.constants import FACTOR

@kernel
def scaled(x):
    return FACTOR * x
""",
    "outer.py": """
from nmaplug.core.arrays import cache_folder, compiled
from nmaplug.inner import scaled

@compiled
def outer(x):
    return scaled(x)

print(outer(10), "loaded" if outer.stats.cache_hits else "compiled", bool(cache_folder(outer)))
""",
}


@pytest.fixture
def package(tmp_path):
    (tmp_path / "nmaplug" / "core").mkdir(parents=True)
    shutil.copy(ROOT / "nmaplug/core/arrays.py", tmp_path / "nmaplug/core")
    for name, source in FILES.items():
        (tmp_path / "nmaplug" / name).write_text(source, encoding="utf-8")
    return tmp_path / "nmaplug"


def outcome(package, **variables):
    command = [sys.executable, "-B", "-c", "import nmaplug.outer"]
    env = os.environ | variables
    return subprocess.check_output(command, cwd=package.parent, env=env, text=True).strip()


def test_machine_code_is_kept_until_a_file_that_went_into_it_changes(package):
    assert outcome(package) == "20 compiled True"
    (package / "unrelated.py").write_text("FACTOR = 5\n", encoding="utf-8")
    assert outcome(package) == "20 loaded True"
    (package / "constants.py").write_text("FACTOR = 3\n", encoding="utf-8")
    assert outcome(package) == "30 compiled True"
    (package / "inner.py").write_text(FILES["inner.py"].replace("*", "+"), encoding="utf-8")
    assert outcome(package) == "13 compiled True"


@pytest.mark.skipif(os.name == "nt", reason="no variable moves the user's cache folder")
def test_with_no_folder_to_write_to_the_code_still_runs(package):
    (file := package / "__pycache__").touch()
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(file))
    assert outcome(package, **nowhere) == "20 compiled False"
