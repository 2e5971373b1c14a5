# shellcheck shell=bash
# What tools/run, tools/test and tools/lint share: packages, the build, and the Python environment.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${CLWHY_BUILD:-$root/build}

# shellcheck disable=SC2034 # for the scripts that source this one
build_packages=(g++ cmake ninja-build opencl-clhpp-headers ocl-icd-opencl-dev libbenchmark-dev libeigen3-dev
  libcli11-dev libfmt-dev nlohmann-json3-dev libclblast-dev libopencv-core-dev libopencv-imgproc-dev
  pkg-config libtomlplusplus-dev libmuparser-dev libclang-dev)

# Installs those of the given Debian packages that are missing. Without apt it can only name them.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "clwhy needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
    return
  reconfigure=1
}

# Oclgrind, and what the plugin behind --explain is built with: the headers of the LLVM that Oclgrind links.
need_simulator() {
  if ! command -v oclgrind >/dev/null || dpkg-query -W oclgrind &>/dev/null; then
    need_packages oclgrind liboclgrind-dev || return
  fi
  local llvm
  llvm=$(dpkg-query -W -f '${Depends}' 'liboclgrind-[0-9]*' 2>/dev/null | grep -oP 'libllvm\K\d+') || return 0
  need_packages "llvm-$llvm-dev"
}

# Builds the given targets. Everything goes to stderr, so that stdout holds results alone.
build_targets() {
  if [[ ! -f $build/CMakeCache.txt ]]; then
    cmake -S "$root" -B "$build" -G Ninja >&2
  elif [[ ${reconfigure:-} || ! -f $build/cmake_install.cmake ]]; then
    cmake -S "$root" -B "$build" >&2
  fi
  cmake --build "$build" --parallel "$(nproc)" --target "$@" >&2
}

# Puts pytest, ruff and mypy on the PATH.
need_python_checks() {
  need_packages python3-venv
  local wanted=$root/tools/requirements-dev.txt environment=$root/.venv
  if ! cmp -s "$wanted" "$environment/requirements-dev.txt"; then
    echo "Setting up $environment" >&2
    python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet --requirement "$wanted" >&2
    cp "$wanted" "$environment"
  fi
  PATH=$environment/bin:$PATH
}
