name: voxscope
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=14
  - sysroot_linux-64=2.28  # So that the wheel runs on older systems.
  - cmake=4
  - ninja=1
  - ccache=4
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cupti-dev
  - cuda-nvrtc-dev
  - cuda-sanitizer-api
  # Window
  - imgui=1.92.3
  - implot=0.17
  - glfw=3.5
  - glad=0.1
  - libgl-devel=1.7
  - glm=1.0
  - plutovg=1.3
  - font-ttf-roboto=3
  - font-ttf-source-code-pro=2
  # Browser
  - libwebsockets=4.3
  - libjpeg-turbo=3
  # Files
  - libitk-devel=5.4
  - eigen=5
  - hdf5=1.14
  - libtiff=4.7
  - libpng=1.6
  - pugixml=1.15
  - minizip=4
  - isa-l=2.32
  - bzip2=1.0
  - zlib=1.3
  - zstd=1.5
  - lz4-c=1.10
  - liblzf=3.6
  - liblzma-devel=5
  - blosc=1.21
  - libdeflate=1
  - libcurl=8
  # Captures
  - cpptrace=1.0
  - xxhash=0.8
  # The Python package
  - python=3.11
  - numpy=2
  - nanobind=2
  - dlpack=1
  - scikit-build-core=1
  - python-build=1
  - auditwheel=6
  - patchelf
  - pip
  # Everything else
  - ffmpeg=8  # For MP4 files.
  - libhwy=1.4
  - tbb-devel=2023
  - cli11=2
  - fmt=12
  - nlohmann_json=3.12
  # Tests and linters
  - gtest=1
  - pytest
  - pillow
  - seaweedfs=4  # An S3 server.
  - clang-tools=22.1
  - clangxx=22.1
  - compiler-rt=22.1
  - xdotool
  - xorg-libx11
  - xorg-xorgproto
  - ruff=0.16
  - mypy=2
  - shellcheck
