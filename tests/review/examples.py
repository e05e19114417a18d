"""A sheet with three outcomes, and review files for it."""

import numpy as np

import nmaplug as nm
from validation.simulate import random_arms

OUTCOMES = """
data = "sheet.csv"
measure = "OR"
engine = "native"
reference = "T001"

[[outcome]]
name = "Response"
columns = { events = "cured" }
better = "higher"
mcid = 1.2

[[outcome]]
name = "Dropout"
columns = { events = "left" }
measure = "RR"
better = "lower"

[[outcome]]
name = "Pain"
columns = { mean = "pain_mean", sd = "pain_sd" }
measure = "SMD"
better = "lower"
mcid = 0.2
where = ["age < 75"]
"""
LOW_RISK = """
[[sensitivity]]
name = "Without high risk of bias"
where = ["rob != high"]
"""


def sheet():
    arms, rng = random_arms(3, 5, 36, multiarm=0.3), np.random.default_rng(1)
    return arms.rename(columns={"events": "cured"}).assign(
        left=rng.binomial(arms["n"], 0.15),
        pain_mean=rng.normal(40, 3, len(arms)).round(1),
        pain_sd=rng.uniform(8, 12, len(arms)).round(1),
    )


def written(folder, text):
    sheet().to_csv(folder / "sheet.csv", index=False)
    (folder / "review.toml").write_text(text, encoding="utf-8")
    return folder / "review.toml"


def review_of(folder, text, **options):
    return nm.run_review(written(folder, text), progress=False, **options)
