# What tests and validation need besides environment.yml, in groups as there.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # the check of the GitHub Actions workflow
  - actionlint
  # the R package's tests
  - r-testthat
  # the comparisons with brglm2, lme4 and strucchange
  - r-brglm2
  - r-lme4
  - r-strucchange
  # the comparisons with JAGS
  - jags
  - r-rjags
