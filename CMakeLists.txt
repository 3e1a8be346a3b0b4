cmake_minimum_required(VERSION 3.25)
project(Lorentz VERSION 0.2.0 DESCRIPTION "Charged-particle tracking and particle-mesh Ewald on Kokkos" LANGUAGES CXX)

option(LORENTZ_BUILD_PROGRAM "Build the lorentz program" ${PROJECT_IS_TOP_LEVEL})
option(LORENTZ_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(LORENTZ_NATIVE "Use all the instructions of this machine's CPU" OFF)
option(LORENTZ_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)
option(LORENTZ_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
include(cmake/Package.cmake)

if(LORENTZ_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
