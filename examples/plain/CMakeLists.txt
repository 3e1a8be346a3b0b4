# Programs on the plain interface. This folder also builds alone, against an installed Lorentz and with no Kokkos.
cmake_minimum_required(VERSION 4.4)
project(LorentzPlainExamples LANGUAGES C CXX)
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17) # the oldest that lorentz.hpp serves
include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()
if(LORENTZ_WARNINGS_AS_ERRORS)
  add_compile_options(-Wall -Wextra -Wpedantic -Werror)
endif()

if(NOT TARGET Lorentz::api)
  find_package(Lorentz 0.3 REQUIRED COMPONENTS api OPTIONAL_COMPONENTS fortran)
  enable_testing()
elseif(CMAKE_Fortran_COMPILER)
  lorentz_add_fortran_module(${Lorentz_SOURCE_DIR}/include)
endif()

function(add_example source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME Example.Plain.${name} COMMAND ${name})
endfunction()

find_package(Threads REQUIRED)
add_example(01_event_loop.cpp Lorentz::api Threads::Threads)
if(LORENTZ_SANITIZE)
  return() # the other compilers may have other sanitizers
endif()

add_example(02_madelung.c Lorentz::api m)
if(CMAKE_Fortran_COMPILER)
  add_example(03_rock_salt.f90 Lorentz::fortran)
endif()

if(LORENTZ_WITH_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  add_executable(04_ranks 04_ranks.c)
  target_link_libraries(04_ranks PRIVATE Lorentz::api MPI::MPI_C m)
  add_test(NAME Example.Plain.04_ranks
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS} $<TARGET_FILE:04_ranks>)
  set_tests_properties(Example.Plain.04_ranks PROPERTIES ENVIRONMENT "${lorentz_mpi_environment}" TIMEOUT 300)
endif()
