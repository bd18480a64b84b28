#!/usr/bin/env bash
# With no conda client on PATH, the scripts fetch micromamba: here from a local file.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/scripts" "$work/bin"
cp "$(dirname "$0")/../../scripts/environment.sh" "$work/scripts"
for tool in bash dirname uname mkdir curl chmod mv cmp rm cp cksum; do ln -s "$(command -v $tool)" "$work/bin"; done
echo "dependencies: []" >"$work/environment.yml"
cat >"$work/release" <<'FAKE'
#!/bin/sh
echo "$@" >>"$5.calls"
mkdir "$5"
FAKE

make_it() {
  # shellcheck disable=SC2016  # The inner shell expands these.
  PATH=$work/bin VOXSCOPE_MICROMAMBA_URL=file://$work/$1 \
    bash -c 'source "$0/scripts/environment.sh" && make_environment "$0/env" "$0/environment.yml"' "$work"
}

if make_it absent; then exit 1; fi
test ! -e "$work/.tools/micromamba"
make_it release
make_it release
test -x "$work/.tools/micromamba"
[[ $(cat "$work/env.calls") == "env create --quiet --prefix $work/env --file $work/environment.yml" ]]
