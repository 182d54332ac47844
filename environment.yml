# Python, R and rpy2 come from one place, so that they share one C++ runtime.
# `make test` then adds pyrclass and its Python dependencies with pip.
name: pyrclass
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - rpy2
  - r-base=4.5
  # The packages that pyrclass mirrors.
  - r-mass
  - r-rpart
  - r-tree
  - r-randomforest
  - r-e1071
  - r-class
  - r-nnet
  - r-gbm
  - r-ipred
  - r-c50
  - r-proc
  - r-caret
  # Data, peers and tools for the tests and benchmarks.
  - r-doparallel
  - r-ranger
  - r-rpart.plot
  - r-islr2
  - r-dslabs
  - r-reshape2
  - r-kernlab
  - r-mlbench
  - r-jsonlite
