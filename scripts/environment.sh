# shellcheck shell=bash
# Sourced by the other scripts: makes the conda environment when it is missing or outdated.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# It lies outside the checkout, so that an installed binary outlives the checkout, and is named
# after its recipe, so that an update leaves that binary its libraries.
recipe_sum=$(cksum <"$root/environment.yml")
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/voxscope/environment-${recipe_sum%% *}
# ccache would take the same compiler in another environment to have the same headers.
export CCACHE_NAMESPACE=$prefix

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
  # The solver would refuse CUDA on a machine whose driver is too old for it. The compilers need no
  # driver, and voxscope then runs on the CPU.
  CONDA_OVERRIDE_CUDA=12.9 CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$client" env create --prefix "$folder" --file "$file" >&2 || {
    echo "Could not make the environment from $file. The reason is above." >&2
    return 1
  }
  cp "$file" "$folder/environment.yml"
}

# What the browser's tests and the linters of scripts need, and a build does not.
make_browser_environment() { make_environment "$root/.env-browser" "$root/tests/browser/environment.yml"; }

# Prints CMake's names for the GPUs here that nvcc knows, such as "61-real;86-real". They get machine
# code, because a driver that is older than the toolkit cannot compile its PTX.
local_gpus() {
  local capabilities
  capabilities=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || return 0
  nvcc --list-gpu-code | sed 's/^sm_//' | { grep -Fxf <(tr -d '. ' <<<"$capabilities") || true; } |
    sed 's/$/-real/' | paste -sd ';'
}

# configure PRESET FOLDER C_COMPILER CXX_COMPILER: starts afresh unless FOLDER is of this environment.
configure() {
  make_environment "$prefix" "$root/environment.yml" || return
  export PATH=$prefix/bin:$PATH CCACHE_BASEDIR=$root
  if [[ -e $root/$2/build.ninja ]] && grep -qF "$prefix/" "$root/$2/CMakeCache.txt"; then return; fi
  # Flags from another active environment would mix two toolchains.
  env -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS -u NVCC_PREPEND_FLAGS \
    CC="$prefix/bin/$3" CXX="$prefix/bin/$4" CUDAHOSTCXX="$prefix/bin/g++" CUDACXX="$prefix/bin/nvcc" \
    cmake -S "$root" --preset "$1" --fresh -DCMAKE_PREFIX_PATH="$prefix" >&2
}

# build TARGET...: builds in build/, with the environment's tools, for the GPUs of this machine.
build() {
  local gpus
  configure default build gcc g++ || return
  gpus=$(local_gpus)
  grep -qxF "VOXSCOPE_GPUS:STRING=$gpus" "$root/build/CMakeCache.txt" ||
    cmake -S "$root" -B "$root/build" -DVOXSCOPE_GPUS:STRING="$gpus" >&2 || return
  ninja -C "$root/build" "$@" | sed -u -E '/^ninja: (Entering|no work)|Re-checking globbed/d' >&2
}
