# Chooses the compilers that the user has not named.
include(${CMAKE_CURRENT_LIST_DIR}/LocateKokkos.cmake)

# The first of these programs that gets through an empty source with `probe`, in which COMPILER stands for it.
function(lorentz_choose_compiler variable probe)
  find_program(found NAMES ${ARGN} VALIDATOR lorentz_passes_probe NO_CACHE)
  if(found)
    set(${variable} ${found} CACHE FILEPATH "Chosen by Lorentz" FORCE)
  endif()
endfunction()

function(lorentz_passes_probe result compiler)
  list(TRANSFORM probe REPLACE "^COMPILER$" ${compiler})
  execute_process(COMMAND ${probe} -E /dev/null RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# nvcc refuses a g++ that is newer than itself.
if(LORENTZ_CUDA_COMPILER STREQUAL "nvcc" AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  lorentz_locate_cuda_kokkos()
  if(Kokkos_DIR)
    lorentz_choose_compiler(CMAKE_CXX_COMPILER "${LORENTZ_NVCC};-ccbin;COMPILER;-x;cu" g++ g++-16 g++-15 g++-14 g++-13 g++-12)
  endif()
endif()

# CMake would take the one beside the C++ compiler, which may be too old for the examples.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  lorentz_choose_compiler(CMAKE_C_COMPILER "COMPILER;-std=c23;-x;c" cc gcc)
endif()
