#!/usr/bin/env bash
# capture.sh BUILD_FOLDER: what a capture costs a launch-bound loop. It needs a GPU.
set -euo pipefail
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
