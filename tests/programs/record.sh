#!/usr/bin/env bash
# Adds what is missing to tests/data/captures. Those that are there show that old files still open.
# A capture holds its kernels' code, so none is made of a program that uses other people's.
# It needs a GPU. Run it from the top of the checkout:
#   tests/programs/record.sh build
set -euo pipefail
PATH=$1:$1/programs:$PATH
captures=tests/data/captures
mkdir -p $captures/{checked,long_runs} tests/data/traces

# Some of the programs fail, as they are meant to.
record() { [[ -e $captures/$1.vxcap ]] || voxscope capture --no-window -o "$captures/$1.vxcap" "${@:2}" || true; }
record_both() {
  record "$1" --marker --no-check -- "${@:2}"
  record "checked/$1" -- "${@:2}"
}

for source in tests/programs/{sampling,launches,memory}/*.cu; do
  name=$(basename "$source" .cu)
  record_both "$name" "$name"
  record_both "$name-mended" "$name" mended
done
for name in in_place into_the_next never_cleared; do
  record "checked/$name" -- accesses "$name"
done
record checked/edited -- edited /dev/null
for name in threads streams handshake children graph reset printing; do
  record_both "$name" concurrency "$name"
done
for name in half over_a_fill over_equal_bits beside_a_mask only_a_mask overflow on_purpose integers untyped; do
  record "long_runs/nonfinite-$name" --count 2 -- nonfinite "$name"
done
for name in every_node updated late_nan no_dependency lasting_memory; do
  record "long_runs/graphs-$name" --count 8 -- graphs "$name"
done
for name in copy launch set halo early_event event polled synchronized blocking per_thread callback atomics halves unused_pointer; do
  record "long_runs/waits-$name" -- waits "$name"
done
for width in 60 200; do
  record "long_runs/width_in_elements-$width" -- width_in_elements "$width"
done
record_both indirect indirect
record_both texture_kinds texture_kinds
record crash -- long_run 4 11
record over_count --skip 2 --count 3 -- long_run 8
record over_budget --marker --budget 0 -- comma_operator
record no_marker --no-check -- comma_operator
record fault_not_awaited --count 0 -- null_pointer

traces=$(mktemp -d)
trap 'rm -rf "$traces"' EXIT
VOXSCOPE_SAVE_TRACES=$traces voxscope_tests --gtest_filter='*Accesses.AreFound*'
for trace in "$traces"/*; do xz -9 <"$trace" >"tests/data/traces/${trace##*/}.xz"; done
