# rattler-build build --recipe packaging/recipe.yaml --output-dir build-package
package:
  name: voxscope
  version: 0.1.0

source:
  path: ..

build:
  number: 0
  script:
    - cmake --preset release ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
    - cmake --build --preset release --parallel "$CPU_COUNT"
    - cmake --install build-release

requirements:
  build:
    - gcc_linux-64 14.*
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cuda-nvcc
    - cuda-cupti-dev
    - cuda-nvrtc-dev
    - cuda-sanitizer-api
    - cuda-version 12.9.*
    - cmake
    - ninja
  host:
    - imgui 1.92.3.*
    - implot 0.17.*
    - glfw 3.5.*
    - glad 0.1.*
    - libgl-devel
    - glm
    - plutovg 1.3.*
    - font-ttf-roboto
    - font-ttf-source-code-pro
    - libwebsockets 4.3.*
    - libjpeg-turbo
    - libitk-devel 5.4.*
    - eigen
    - hdf5 1.14.*
    - libtiff
    - libpng
    - pugixml
    - minizip 4.*
    - isa-l
    - bzip2
    - zlib
    - zstd
    - lz4-c
    - liblzf
    - liblzma-devel
    - blosc
    - libdeflate
    - libcurl
    - cpptrace
    - xxhash
    - libhwy
    - tbb-devel
    - cli11
    - fmt
    - nlohmann_json
  run:
    - libitk 5.4.*
    - imgui 1.92.3.*
    - implot 0.17.*
    - glad 0.1.*
    - isa-l 2.*
    - plutovg 1.3.*
    - libwebsockets 4.3.*
    - ffmpeg
  ignore_run_exports:
    # The CUDA runtime is linked in, so the package installs on machines without a GPU.
    by_name: [cuda-version, cuda-cudart, cuda-cupti, cuda-nvrtc, xxhash, libitk-devel]

tests:
  - script:
      - voxscope doctor
      - voxscope capture --no-window -- true
      - test "$(voxscope sample builtin:ramp --at 3,2,1)" = 123
      - voxscope --serve 0 --idle 0.01
      - voxscope figure builtin:planet --size 64,48 -o sweep.mp4

about:
  summary: Look at a 3D volume through a CUDA texture
  license: MIT
  license_file: [LICENSE, NOTICES.md]
