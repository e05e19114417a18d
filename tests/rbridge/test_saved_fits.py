"""Reading a fit from a file or an R session, and refusing what is not one."""

import gzip
import os
import subprocess
import sys

import pandas as pd
import pytest

import nmaplug as nm

pytestmark = pytest.mark.r


@pytest.mark.parametrize("name", ["bzip2", "xz", "ascii", "version 2"])
def test_every_way_of_saving_is_read(read, name):
    pd.testing.assert_frame_equal(read(name).estimates, read("plain").estimates, atol=1e-13)


def test_a_file_is_read_with_no_r(fits, read):
    script = (
        "import shutil, sys; sys.modules['rpy2'] = None; assert not shutil.which('R'); "
        "import nmaplug; print(repr(nmaplug.from_netmeta('linde.rds').heterogeneity.tau))"
    )
    env = {name: v for name, v in os.environ.items() if name != "R_HOME"} | {"PATH": str(fits)}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=fits, env=env, text=True)
    assert float(said) == read("linde").heterogeneity.tau > 0


def test_an_rpy2_object_is_read_in_the_users_session(fits):
    script = """if True:
        import nmaplug, rpy2.robjects as r
        for name in ("levels", "with a model"):
            size = len(fit := r.r["readRDS"](f"{name}.rds"))
            own = nmaplug.from_netmeta(fit).fit
            print(own.heterogeneity.tau == fit.rx2("tau")[0], own.stated_better, len(fit) - size)
    """
    said = subprocess.check_output([sys.executable, "-c", script], cwd=fits, text=True)
    assert said == "True lower 0\nTrue None 0\n"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("large.rds", {}, "very large or very small units"),
        ("not a fit.rds", {}, "but found: pairwise"),
        ("other limits.rds", {}, "neither Wald's nor those from t"),
        ("incomplete.rds", {}, "no sound seTE.random"),
        ("code.rds", {}, "such as R code"),
        ("sequence.rds", {}, "More than 10,000,000 cells"),
        ("text.rds", {}, "More than 2,000,000 pieces of text"),
        ("arms.csv", {}, "not a file from R's saveRDS"),
        ("absent.rds", {}, "cannot be opened"),
        ("plain.rds", {"measure": "RR"}, "measure is OR, not RR"),
    ],
)
def test_what_cannot_be_used_is_refused(fits, name, options, message, monkeypatch):
    monkeypatch.chdir(fits)
    with pytest.raises(nm.InputError, match=message):
        nm.from_netmeta(name, **options)
    assert not (fits / "was run").exists()


def test_a_damaged_or_huge_file_is_refused(fits, tmp_path):
    packed, path = (fits / "plain.rds").read_bytes(), tmp_path / "fit.rds"
    whole = gzip.decompress(packed)
    cut = [content[:k] for content in (packed, whole) for k in range(9, len(content), 4999)]
    for content, message in [
        *((content, "damaged") for content in [*cut, packed[:999] + b"x" + packed[1000:]]),
        (b"", "not a file from R's saveRDS"),
        (gzip.compress(bytes(10**6)) * 301, "More than 300 MB when unpacked"),
        (bytes(10**8 + 1), "More than 100 MB"),
    ]:
        path.write_bytes(content)
        with pytest.raises(nm.InputError, match=message):
            nm.from_netmeta(path)
    path.unlink()
