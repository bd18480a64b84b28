#!/usr/bin/env bash
# replay.sh BUILD: a replay beside building the program again, and the checks beside memcheck.
# It needs a GPU, a display, nvcc and compute-sanitizer. Run it from the top of the checkout.
set -euo pipefail
PATH=$1:$1/programs:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints the middle one of three times, in milliseconds.
timed() {
  for _ in 1 2 3; do
    local start=${EPOCHREALTIME/./}
    "$@" >/dev/null 2>&1
    echo $(((${EPOCHREALTIME/./} - start) / 1000))
  done | sort -n | sed -n 2p
}

voxscope capture --no-window -o "$work/stencil.vxcap" -- stencil >/dev/null
{
  sed -n '/^__device__ inline/,$p' tests/programs/program.cuh
  grep -v '#include' tests/programs/replay/stencil.cu
} >"$work/stencil.cu"
voxscope_window_bench replay "$work/stencil.vxcap" "$work/stencil.cu"

build_and_run() { nvcc -std=c++20 -arch=native -I. tests/programs/replay/stencil.cu -o "$work/a.out" && "$work/a.out"; }
echo "nvcc and the program: $(timed build_and_run) ms"

small=(accesses second_buffer)
echo "a small program alone: $(timed "${small[@]}") ms"
echo "captured with --no-check: $(timed voxscope capture --no-window --no-check -o "$work/a.vxcap" -- "${small[@]}") ms"
echo "captured and checked: $(timed voxscope capture --no-window -o "$work/a.vxcap" -- "${small[@]}") ms"
echo "under memcheck: $(timed compute-sanitizer --tool memcheck "${small[@]}") ms"
