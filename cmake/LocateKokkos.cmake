# The search for a Kokkos that suits the settings, where several are installed. It needs no compiler.
set(LORENTZ_BACKEND "" CACHE STRING "Which Kokkos to look for: cpu, serial, cuda, hip, or empty for the first")
set(LORENTZ_CUDA_COMPILER "" CACHE STRING "nvcc, clang, or empty for the one that built Kokkos")
set(LORENTZ_RDC "" CACHE STRING "Relocatable device code: ON, OFF, or empty for what Kokkos has")
set(LORENTZ_GPU_ARCH "" CACHE STRING "Such as sm_90 or gfx90a, or empty for what Kokkos has")
include(${CMAKE_CURRENT_LIST_DIR}/Toolchain.cmake)

# Where ./quickstart unpacks Debian's Kokkos.
set(lorentz_unpacked ${PROJECT_SOURCE_DIR}/build/deps/usr)
file(GLOB optional_software /opt/[Kk]okkos*)

function(lorentz_suits result folder)
  lorentz_read_kokkos(${folder})
  lorentz_kokkos_mismatch(mismatch)
  if(kokkos_version VERSION_LESS 4.7 OR NOT kokkos_backend MATCHES "^(${backends})$" OR (exact AND mismatch)
     OR (exact AND kokkos_rdc AND NOT LORENTZ_RDC))
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(lorentz_locate backends exact)
  find_path(Kokkos_DIR KokkosConfigCommon.cmake VALIDATOR lorentz_suits ${ARGN}
    PATH_SUFFIXES lib/cmake/Kokkos lib64/cmake/Kokkos lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu/cmake/Kokkos)
endfunction()

# One that the user names is taken even if it does not fit, and so is a near miss: the checks then say what is wrong.
function(lorentz_locate_kokkos backends)
  set(named HINTS ${Kokkos_ROOT} ENV Kokkos_ROOT ENV Kokkos_DIR)
  lorentz_locate(${backends} OFF ${named} NO_DEFAULT_PATH)
  foreach(exact ON OFF)
    lorentz_locate(${backends} ${exact} HINTS ENV CONDA_PREFIX PATHS ${optional_software} ${lorentz_unpacked})
  endforeach()
endfunction()

# The same for CUDA, where there is a toolkit.
function(lorentz_locate_cuda_kokkos)
  find_program(LORENTZ_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDAToolkit_ROOT PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(LORENTZ_NVCC)
    lorentz_locate_kokkos(cuda)
  endif()
endfunction()
