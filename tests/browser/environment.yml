name: voxscope-browser
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11  # That of the package in build/python.
  - numpy=2
  - pillow
  - pytest
  - playwright-python=1
  - websockets
  - jupyterlab=4
  - jupyter-server-proxy=4
  # For the pages' scripts
  - biome=2.4
  - typescript=5.9
