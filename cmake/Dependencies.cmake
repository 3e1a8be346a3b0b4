set(LORENTZ_BACKEND "" CACHE STRING "Which Kokkos to look for where several are installed: cpu, cuda, or empty for the first")

# Accepts the folder of a Kokkos package that is new enough and has CUDA if, and only if, `want_cuda` is set.
function(lorentz_suits result folder)
  file(STRINGS ${folder}/KokkosConfigVersion.cmake version REGEX "^set\\(PACKAGE_VERSION \"" LIMIT_COUNT 1)
  string(REGEX MATCH "[0-9.]+" version "${version}")
  file(STRINGS ${folder}/KokkosConfigCommon.cmake devices REGEX "Kokkos_DEVICES .*CUDA" LIMIT_COUNT 1)
  if(version VERSION_LESS 4.7 OR (want_cuda AND NOT devices) OR (devices AND NOT want_cuda))
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The last place to look is where ./quickstart unpacks Debian's Kokkos.
set(unpacked ${PROJECT_SOURCE_DIR}/build/deps/usr)
file(GLOB optional_software /opt/[Kk]okkos*)
macro(lorentz_locate_kokkos)
  find_path(Kokkos_DIR KokkosConfigCommon.cmake VALIDATOR lorentz_suits
    HINTS ${Kokkos_ROOT} ENV Kokkos_ROOT ENV Kokkos_DIR ENV CONDA_PREFIX
    PATHS ${optional_software} ${unpacked}
    PATH_SUFFIXES lib/cmake/Kokkos lib64/cmake/Kokkos lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/Kokkos)
endmacro()

if(LORENTZ_BACKEND STREQUAL cuda)
  find_program(LORENTZ_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDAToolkit_ROOT PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(LORENTZ_NVCC)
    set(want_cuda ON)
    lorentz_locate_kokkos()
    set(want_cuda OFF)
  endif()
  if(NOT Kokkos_DIR)
    message(STATUS "Lorentz: found no CUDA toolkit with a Kokkos built for it, so this is a CPU build")
  endif()
endif()
if(LORENTZ_BACKEND)
  lorentz_locate_kokkos()
endif()
if(Kokkos_DIR OR NOT LORENTZ_BACKEND)
  find_package(Kokkos QUIET PATHS ${unpacked})
endif()
if(NOT Kokkos_FOUND OR Kokkos_VERSION VERSION_LESS 4.7)
  message(FATAL_ERROR "No suitable Kokkos: Lorentz needs 4.7 or 5.x. Set Kokkos_ROOT, or run ./quickstart build.")
endif()
message(STATUS "Lorentz: Kokkos ${Kokkos_VERSION} with ${Kokkos_DEVICES}, from ${Kokkos_DIR}")

find_package(ZLIB REQUIRED)
find_package(fmt 9 REQUIRED)
