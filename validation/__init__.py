"""Peers, simulations and benchmarks. Both sides of every comparison get one BLAS thread."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"
