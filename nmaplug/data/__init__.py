"""From typed rows to the data of one analysis.

`selection` picks the rows. For trials, `treatments` are merged and ordered, `arms` or `contrasts`
yield every pair of every study, and `trials` connects them. `accuracy` checks 2×2 tables. The other
columns become `covariates`.
"""

from nmaplug.data.reading import read_accuracy, read_trials

__all__ = ["read_accuracy", "read_trials"]
