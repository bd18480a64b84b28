#!/usr/bin/env bash
# capture.sh BUILD_FOLDER: what a capture costs launch-bound loops. It needs a GPU, and the frameworks.
set -euo pipefail
loops=$(dirname "$0")/capture_loops.py
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# While launches are being saved, while they are only listed, and once they are only counted.
for launches in 1000 20000 1000000; do
  for _ in 1 2 3; do
    read -r alone _ < <("$1/programs/long_run" $launches)
    captured=$("$1/voxscope" capture --no-window -o "$folder/a.vxcap" -- "$1/programs/long_run" $launches)
    awk -v launches=$launches -v alone="$alone" -v bytes="$(stat -c %s "$folder/a.vxcap")" \
      'NR == 1 { printf "%8d launches: %5.2f× %s us alone; captured, %s; %d bytes\n", launches, $1 / alone, alone, $0, bytes }' <<<"$captured"
  done
done

# Ten times the steps show whether memory and the capture grow.
for run in "torch 300" "torch 3000" "cupy 5000" "cupy 50000" "numba 5000" "triton 5000"; do
  read -r name steps <<<"$run"
  alone=$(python "$loops" "$name" "$steps")
  captured=$("$1/voxscope" capture --no-window --no-check -o "$folder/a.vxcap" -- python "$loops" "$name" "$steps")
  awk -v run="$run" -v bytes="$(stat -c %s "$folder/a.vxcap")" '{
    printf "%s steps: %.2f× %s us a step in the second half; %.2f× in all; %d MB more memory; %d MB saved\n",
      run, $4 / $1, $1, $5 / $2, $6 - $3, bytes / 1e6 }' <<<"$alone $captured"
done
