#!/usr/bin/env bash
# install_test.sh BUILD_FOLDER COMPILER: installs, then uses the program and the model from elsewhere.
set -euo pipefail
tests=$(cd "$(dirname "$0")/.." && pwd)
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT

cmake --install "$1" --prefix "$prefix"
cd "$prefix"
test -s share/applications/voxscope.desktop
test -s share/icons/hicolor/scalable/apps/voxscope.svg
[[ $(bin/voxscope lessons) == *comma-operator* ]]
[[ $(bin/voxscope sample builtin:ramp --at 3,2,1) == 123 ]]
test -s include/voxscope/trace.cuh
# No program may look for libraries in the user's present folder.
for program in bin/voxscope "$1"/{voxscope,libvoxscope_*.so}; do
  [[ $(readelf -d "$program" | grep PATH) =~ \[[/$][^:]*(:[/$][^:]*)*\] ]]
done
# A reader's plugin is found, and it is the installed one.
[[ $(bin/voxscope info "$tests/data/volumes/signed-rle.dcm") == *int16* ]]
rm lib/voxscope/libvoxscope_dicom.so
[[ $(bin/voxscope info "$tests/data/volumes/signed-rle.dcm" 2>&1) == *"a part of voxscope is missing"* ]]
if [[ -d $1/capture/recorder ]]; then
  test -s lib/voxscope/libcupti.so
  [[ $(bin/voxscope capture --no-window -o empty.vxcap -- echo ran) == ran ]]
  [[ $(bin/voxscope report empty.vxcap) == *"No CUDA call"* ]]
fi

cmake -S "$tests/package" -B outsider -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_COMPILER="$2"
cmake --build outsider
outsider/outsider
# It finds the viewer that it was installed with, which serves a browser and saves its screenshot.
[[ $(env -u WAYLAND_DISPLAY -u DISPLAY XDG_CONFIG_HOME="$prefix" outsider/show shown.png 2>&1) == *"http://127.0.0.1:"* ]]
test -s shown.png
