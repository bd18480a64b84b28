# shellcheck shell=bash
# Sourced by the other scripts: makes the conda environment when it is missing or outdated.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# It lies outside the checkout, so that an installed binary outlives the checkout, and is named
# after its recipe, so that an update leaves that binary its libraries.
recipe_sum=$(cksum <"$root/environment.yml")
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/voxscope/environment-${recipe_sum%% *}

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
  local folder=$1 file=$2 client
  cmp -s "$file" "$folder/environment.yml" && return
  client=$(conda_client) || return
  echo "Making the environment in $folder (once)" >&2
  rm -rf "$folder"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$client" env create --quiet --prefix "$folder" --file "$file" >&2 || return
  cp "$file" "$folder/environment.yml"
}

# build TARGET...: configures when needed and builds in build/, with the environment's tools.
build() {
  make_environment "$prefix" "$root/environment.yml" || return
  export PATH=$prefix/bin:$PATH CCACHE_BASEDIR=$root
  if [[ ! -e $root/build/build.ninja ]] || ! grep -qF "$prefix/" "$root/build/CMakeCache.txt"; then
    # Flags from another active environment would mix two toolchains.
    env -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS -u NVCC_PREPEND_FLAGS \
      CC="$prefix/bin/gcc" CXX="$prefix/bin/g++" CUDAHOSTCXX="$prefix/bin/g++" \
      CUDACXX="$prefix/bin/nvcc" \
      cmake -S "$root" --preset default --fresh -DCMAKE_PREFIX_PATH="$prefix" >&2 || return
  fi
  ninja -C "$root/build" "$@" | sed -u -E '/^ninja: (Entering|no work)|Re-checking globbed/d' >&2
}
