# For machines that lack g++ 16 or CMake 4.4, or lack Kokkos and are not Debian.
# ./quickstart makes this environment in build/conda.
name: lorentz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc >=16
  - gxx >=16
  - cmake >=4.4
  - ninja
  - kokkos >=4.7
  - kokkos-kernels
  - openmpi
  - zlib
  - fftw
  - fmt >=9
  - cli11
  - nlohmann_json
  - gtest
  - gmock
