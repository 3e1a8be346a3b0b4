# shellcheck shell=bash
# Functions that install what is missing. ./quickstart and .ci/run source this from the project's root.

say() { echo "== $*"; }

give_up() {
  echo "$*" >&2
  exit 1
}

as_root() {
  if [[ $EUID == 0 ]]; then "$@"; else command -v sudo >/dev/null && sudo "$@"; fi
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  local name missing=()
  for name; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  say "Installing with apt: ${missing[*]}"
  as_root apt-get -qq update || echo "Some package lists could not be updated; trying with the rest." >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null ||
    give_up "Could not install them. As root, run: apt-get install ${missing[*]}"
}

# Makes the environment of environment.yml in build/conda, and puts it first on the search paths.
use_conda() {
  local tool prefix=$PWD/build/conda
  if [[ ! -e $prefix/.complete || environment.yml -nt $prefix/.complete ]]; then
    local by_hand="Install the packages of environment.yml by hand, set Kokkos_ROOT, and run this again."
    tool=$(command -v micromamba || command -v mamba || command -v conda) ||
      give_up "Lorentz needs g++ 16, CMake 4.4 and Kokkos, and found no micromamba, mamba or conda to get them with. $by_hand"
    say "Installing from conda-forge into build/conda: the packages of environment.yml"
    rm -rf "$prefix"
    "$tool" env create --quiet --yes --prefix "$prefix" --file environment.yml || give_up "That failed. $by_hand"
    touch "$prefix/.complete"
    rm -f build/cpu/CMakeCache.txt
  fi
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix CXX=$prefix/bin/c++
}

# Whether the first version is the second or later.
at_least() { printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }

has_toolchain() {
  at_least "$(cmake --version 2>/dev/null | sed -n '1s/.* //p')" 4.4 &&
    { [[ ${CXX:-} || $* == *CMAKE_CXX_COMPILER* ]] || at_least "$(c++ -dumpversion 2>/dev/null)" 16; }
}

configure() { cmake --preset cpu "$@" >build/configure.log 2>&1; }

# Configures build/cpu with these CMake options, installing things only for as long as that fails.
set_up() {
  mkdir -p build
  if [[ -e build/conda/.complete ]] || ! has_toolchain "$@"; then use_conda; fi
  # MPI is optional, so its absence would not fail the configuration.
  if ! command -v mpiexec >/dev/null && command -v apt-get >/dev/null && [[ $* != *LORENTZ_MPI=OFF* ]]; then
    (install_packages libopenmpi-dev openmpi-bin) || say "Going on without MPI"
  fi
  configure "$@" && return
  if command -v apt-get >/dev/null; then
    install_packages ninja-build zlib1g-dev libfftw3-dev libfmt-dev libcli11-dev nlohmann-json3-dev libgtest-dev libgmock-dev
    configure --fresh "$@" && return
  fi
  if grep -qsx ID=debian /etc/os-release || [[ ${LORENTZ_DEBS:-} ]]; then
    if grep -q "No suitable Kokkos" build/configure.log; then
      say "Unpacking Debian's Kokkos and Kokkos Kernels into build/deps"
      install_packages patchelf
      cmake/debian-kokkos.sh build/deps "${LORENTZ_DEBS:-}" ||
        give_up "That failed. Install Kokkos 4.7 or 5.x and set Kokkos_ROOT, or set LORENTZ_DEBS to a folder of its .deb files."
    fi
  else
    use_conda
  fi
  configure "$@" || give_up "$(tail -n 20 build/configure.log)"
}
