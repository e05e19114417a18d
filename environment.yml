# What users need. Each comment below heads a group, and says what the group gives. run.py installs
# the first group and every other that conda-forge has for the machine, and names any it leaves out.
name: nmaplug
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Python, in a version that also has the oldest libraries that pyproject.toml allows
  - python>=3.11,<3.13
  - pip
  # conda-forge's builds of nmaplug's libraries (pip installs them instead)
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
  # rendered appendices (install Quarto from https://quarto.org to get them)
  - quarto>=1.7
  # a font for Chinese, Japanese and Korean labels (the system's own is used, if it has one)
  - font-ttf-noto-cjk
  # R, with what the R package needs (an R of your own serves as well)
  - r-base>=4.2
  - r-digest
  - r-jsonlite
  - r-processx
  # the netmeta package in R (the native engine gives the same estimates)
  - r-netmeta>=3.2
  # the netmeta engine and the demo's real trials (the native engine gives the same estimates)
  - rpy2
