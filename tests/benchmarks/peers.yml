# The tools that peers.py compares with, and those that write the test fixtures.
# For the GPU rows, add cupy and pytorch-gpu.
name: voxscope-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy
  - vtk-base
  - napari
  - pyqt
  - nibabel
  - h5py
  - mrcfile
  - pydicom
  - pynrrd
  - tifffile
  - hdf5plugin
  - imagecodecs
  - simpleitk
  - tensorstore
  - zarr
  - netcdf4
  - xarray
  - pip
  - pip:
      # conda-forge does not have these, or not beside the rest.
      - numpy<2.6  # For Numba, which napari needs.
      - openpmd-api
      - ngff-zarr
      - npy2bdv
      - pyjpegls
      - rt-utils
      - napari-ome-zarr
