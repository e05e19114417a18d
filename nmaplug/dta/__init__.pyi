from .fit import fit_dta
from .result import AccuracyFit

__all__ = ["AccuracyFit", "fit_dta"]
