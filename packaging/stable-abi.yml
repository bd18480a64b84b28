# Headers for the module that serves Python 3.12 and later.
name: voxscope-stable-abi
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
