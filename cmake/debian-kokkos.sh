#!/usr/bin/env bash
# Unpacks Debian's Kokkos and Kokkos Kernels packages into a prefix, without root and without touching the system.
#   debian-kokkos.sh PREFIX [FOLDER_OF_DEBS]
# Packages that the folder lacks are downloaded, signature-checked, from the mirror in this machine's apt settings.
set -euo pipefail

prefix=$(realpath -m "$1")
folder=${2:+$(realpath "$2")}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
lib=usr/lib/$(gcc -print-multiarch)

# Runs apt-get or apt-cache on one suite, with a private source list and state.
on_suite() {
  local suite=$1 tool=$2 state=$work/$1
  shift 2
  local options=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State=$state"
    -o Dir::State::Status=/dev/null -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
  if [[ ! -d $state ]]; then
    local mirror
    # shellcheck disable=SC2016 # apt expands the field itself
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || { echo "apt knows no Debian mirror: run 'apt-get update' first." >&2 && exit 1; }
    mkdir -p "$state/lists/partial"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/sources.list"
    apt-get "${options[@]}" -qq --error-on=any update >&2
  fi
  "$tool" "${options[@]}" "$@"
}

unpack() {
  local suite=$1 name deb
  shift
  for name; do
    deb=$(compgen -G "${folder:-$work}/${name}_*.deb" | sed -n 1p) || {
      (cd "$work" && on_suite "$suite" apt-get -qq download "$name")
      deb=$(compgen -G "$work/${name}_*.deb")
    }
    echo "  $(basename "$deb")"
    dpkg-deb -x "$deb" "$work/root"
  done
}

unpack sid libkokkos-dev
runtime=$(cat "$work/root/$lib"/cmake/Kokkos/KokkosTargets-*.cmake | sed -nE 's/.*SONAME.*libkokkoscore\.so\.([0-9.]+).*/\1/p')
unpack sid "libkokkos$runtime"
unpack experimental libtrilinos-kokkos-kernels-dev
root=$work/root

# The package names the system's include folder, and two empty archives that it does not ship.
# shellcheck disable=SC2016 # CMake expands the variable
sed -i 's|"/usr/include|"${_IMPORT_PREFIX}/include|' "$root/$lib/cmake/Kokkos/KokkosTargets.cmake"
for name in algorithms simd; do
  [[ -e $root/$lib/libkokkos$name.a ]] || ar rc "$root/$lib/libkokkos$name.a"
done

# Kokkos Kernels as headers only: its compiled half would bring in the rest of Trilinos.
headers=$root/usr/include/trilinos
sed -i -E '/^#define KOKKOSKERNELS_(INST_|ENABLE_TPL_|ENABLE_SUPERNODAL)/d' "$headers/KokkosKernels_config.h"
find "$headers" -name '*_eti_spec_*.hpp' -exec sed -i -E '/^ *KOKKOS[A-Z0-9_]+_ETI_SPEC_[A-Z_]+\(/d' {} +
rm "$root/$lib"/cmake/KokkosKernels/*
cat >"$root/$lib/cmake/KokkosKernels/KokkosKernelsConfig.cmake" <<EOF
find_package(Kokkos REQUIRED)
if(NOT TARGET Kokkos::kokkoskernels)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkoskernels INTERFACE "$prefix/usr/include/trilinos")
  target_link_libraries(Kokkos::kokkoskernels INTERFACE Kokkos::kokkos)
endif()
EOF

# This Kokkos asks for a function that Debian 12's C library lacks. There it gets it from a small library,
# which also vouches for the symbol versions that it names. Any program can then load it, with the system's own loader.
core=$(realpath "$root/$lib/libkokkoscore.so")
if [[ $(ldd "$core" 2>&1) == *"not found"* ]]; then
  command -v patchelf >/dev/null || { echo "This needs patchelf: apt-get install patchelf" >&2 && exit 1; }
  bridge=libkokkosbridge.so
  objdump -T "$core" | sed -nE 's/.*\((GLIBC_[0-9.]+)\).*/\1 {};/p' | sort -u >"$work/versions"
  g++ -O2 -shared -fPIC "$(dirname "$0")/runtime_bridge.cpp" -o "$root/$lib/$bridge" \
    -Wl,--version-script="$work/versions",-soname,$bridge,--no-as-needed
  patchelf --replace-needed libc.so.6 $bridge "$core"
  # shellcheck disable=SC2016 # the loader expands it
  patchelf --set-rpath '$ORIGIN' "$core"
  if ldd -r "$core" 2>&1 | grep -E 'not found|undefined symbol' >&2; then
    echo "This Kokkos needs newer C and C++ runtimes than this system has." >&2 && exit 1
  fi
fi

mkdir -p "$prefix"
rm -rf "${prefix:?}/usr"
mv "$root/usr" "$prefix/usr"
