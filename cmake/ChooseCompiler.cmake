# nvcc refuses a g++ that is newer than itself. Unless the user names a compiler, its builds take the newest that it accepts.
include(${CMAKE_CURRENT_LIST_DIR}/LocateKokkos.cmake)

function(lorentz_nvcc_accepts result compiler)
  execute_process(COMMAND ${LORENTZ_NVCC} -ccbin ${compiler} -E -x cu /dev/null RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

if(LORENTZ_CUDA_COMPILER STREQUAL "nvcc" AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  lorentz_locate_cuda_kokkos()
  if(Kokkos_DIR)
    find_program(lorentz_host_compiler NAMES g++ g++-16 g++-15 g++-14 g++-13 g++-12 VALIDATOR lorentz_nvcc_accepts NO_CACHE)
    if(lorentz_host_compiler)
      set(CMAKE_CXX_COMPILER ${lorentz_host_compiler} CACHE FILEPATH "The newest g++ that nvcc accepts" FORCE)
    endif()
  endif()
endif()
