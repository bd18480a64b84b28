# shellcheck shell=bash
# Sourced by the other scripts: makes the conda environment when it is missing or outdated.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Prints the path of a conda client, fetching micromamba when there is none.
conda_client() {
  local fetched=$root/.tools/micromamba platform
  if type -P micromamba || type -P mamba || type -P conda; then return; fi
  if [[ ! -x $fetched ]]; then
    case $(uname -m) in
      x86_64) platform=linux-64 ;;
      *) platform=linux-$(uname -m) ;;
    esac
    local releases=https://github.com/mamba-org/micromamba-releases/releases
    local url=${VOXSCOPE_MICROMAMBA_URL:-$releases/latest/download/micromamba-$platform}
    echo "No micromamba, mamba or conda on PATH: fetching $url" >&2
    mkdir -p "$root/.tools"
    if type -P curl >/dev/null; then
      curl --fail --silent --show-error --location --output "$fetched.part" "$url"
    else
      wget --quiet --output-document "$fetched.part" "$url"
    fi || {
      echo "Could not fetch micromamba. Install micromamba, mamba or conda, and try again." >&2
      return 1
    }
    chmod +x "$fetched.part"
    mv "$fetched.part" "$fetched"
  fi
  echo "$fetched"
}

# make_environment FOLDER FILE: a copy of FILE inside FOLDER marks a finished installation.
make_environment() {
  local prefix=$1 file=$2 client
  cmp -s "$file" "$prefix/environment.yml" && return
  client=$(conda_client) || return
  echo "Making the environment in $prefix (once)" >&2
  rm -rf "$prefix"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$client" env create --quiet --prefix "$prefix" --file "$file" >&2 || return
  cp "$file" "$prefix/environment.yml"
}

# build TARGET...: configures when needed and builds in build/, with the environment's tools.
build() {
  local prefix=$root/.env
  make_environment "$prefix" "$root/environment.yml" || return
  export PATH=$prefix/bin:$PATH
  if [[ ! $root/build/build.ninja -nt $prefix/environment.yml ]]; then
    # Flags from another active environment would mix two toolchains.
    env -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS -u NVCC_PREPEND_FLAGS \
      CC="$prefix/bin/gcc" CXX="$prefix/bin/g++" CUDAHOSTCXX="$prefix/bin/g++" \
      CUDACXX="$prefix/bin/nvcc" \
      cmake -S "$root" --preset default --fresh -DCMAKE_PREFIX_PATH="$prefix" >&2 || return
  fi
  ninja -C "$root/build" "$@" | sed -u -E '/^ninja: (Entering|no work)|Re-checking globbed/d' >&2
}
