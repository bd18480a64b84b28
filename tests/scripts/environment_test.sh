#!/usr/bin/env bash
# The scripts fetch micromamba (here from a local file), show its errors, and find the GPUs.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/scripts" "$work/bin"
cp "$(dirname "$0")/../../scripts/environment.sh" "$work/scripts"
for tool in bash dirname uname mkdir curl chmod mv cmp rm cp cksum; do ln -s "$(command -v $tool)" "$work/bin"; done
echo "dependencies: []" >"$work/environment.yml"
cat >"$work/release" <<'FAKE'
#!/bin/sh
echo "$CONDA_OVERRIDE_CUDA $*" >>"$4.calls"
mkdir "$4"
FAKE

make_it() {
  # shellcheck disable=SC2016  # The inner shell expands these.
  PATH=$work/bin CONDA_OVERRIDE_CUDA=11.4 VOXSCOPE_MICROMAMBA_URL=file://$work/$1 \
    bash -c 'source "$0/scripts/environment.sh" && make_environment "$0/env" "$0/environment.yml"' "$work"
}

if make_it absent; then exit 1; fi
test ! -e "$work/.tools/micromamba"
make_it release
make_it release
test -x "$work/.tools/micromamba"
# The solver is not told of the old driver.
[[ $(cat "$work/env.calls") == "12.9 env create --prefix $work/env --file $work/environment.yml" ]]

cat >"$work/.tools/micromamba" <<'FAKE'
#!/bin/sh
case "$*" in *--quiet*) ;; *) echo "nothing provides it" ;; esac
exit 1
FAKE
rm -r "$work/env"
if make_it release 2>"$work/said"; then exit 1; fi
grep -q "nothing provides it" "$work/said"

# gpus_for STATUS TEXT: what is built when nvidia-smi prints TEXT and ends with STATUS.
gpus_for() (
  # shellcheck disable=SC2329  # local_gpus calls these.
  nvidia-smi() { printf '%b' "$answer" && return "$status"; }
  # shellcheck disable=SC2329
  nvcc() { printf 'sm_%s\n' 50 61 70 86 120; }
  status=$1 answer=$2
  # shellcheck source=scripts/environment.sh
  source "$work/scripts/environment.sh"
  local_gpus
)
[[ $(gpus_for 0 '8.6\n6.1\n8.6\n') == "61-real;86-real" ]]
[[ $(gpus_for 0 '12.0\n3.5\n') == "120-real" ]]
[[ $(gpus_for 0 '[N/A]\n') == "" ]]
[[ $(gpus_for 9 'NVIDIA-SMI has failed\n') == "" ]]
