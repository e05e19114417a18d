name: nmaplug
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  # nmaplug's own libraries; pip adds any that are missing here
  - charset-normalizer
  - click
  - filelock
  - jinja2
  - lazy-loader
  - matplotlib-base
  - msgspec
  - numba
  - numpy>=2
  - pandas>=3
  - pooch
  - python-calamine
  - rdata>=1.1
  - rich
  - scipy
  - xlsxwriter
  # the netmeta engine and the R package
  - r-base>=4.2
  - r-netmeta>=3.2
  - rpy2
  - r-digest
  - r-jsonlite
  - r-processx
  # reports
  - quarto>=1.7
  - font-ttf-noto-cjk
  # peers that tests and validation compare with
  - jags
  - r-brglm2
  - r-rjags
  - r-strucchange
  - r-testthat
