import pytest

import nmaplug as nm
from nmaplug.core.numbers import proportion
from tests.dta.examples import own_cutoffs

REVIEW = """
[[accuracy]]
name = "Marker"
data = "own.csv"
positive = "above"
at = ["25", "40"]
draws = 500
companions = false

[[sensitivity]]
name = "Dogmatic"
logit_mean = -3
logit_sd = 0.05
max_iterations = 100
"""


def test_curves_are_compared_at_their_featured_thresholds_and_a_misfit_is_named(tmp_path):
    own_cutoffs().to_csv(tmp_path / "own.csv", index=False)
    (tmp_path / "review.toml").write_text(REVIEW)
    with pytest.warns(nm.NmaplugWarning) as raised:
        review = nm.run_review(tmp_path / "review.toml", progress=False)
    unconverged, misfit = (str(warning.message) for warning in raised)
    assert unconverged.startswith("Marker, Dogmatic: Sampling did not converge")
    assert misfit.startswith("Marker, Dogmatic: The model does not fit")

    ((labels, main, other),) = (table.items() for table in review.questions[0].estimate_tables())
    assert labels[1] == [f"M>{c}, {m}" for c in (25, 40) for m in ("sensitivity", "specificity")]
    row = review["Marker"].accuracy.set_index(["label", "measure"]).loc["M>40", "specificity"]
    assert main[1][-1] == f"{proportion(*row[['mean', 'lower', 'upper']])}, extrapolated"
    assert (main[0], other[0]) == (
        "Main analysis (mean)",
        "Dogmatic (mean; not converged; does not fit)",
    )
    assert "Its model does not fit the tables of M" in str(review)
    flags = review.accuracy.groupby("analysis")["misfit"].all()
    assert flags.to_dict() == {"Dogmatic": True, "main": False}
    assert set(review.accuracy.query("extrapolated")["label"]) == {"M>40"}
