if(Kokkos_ENABLE_CUDA AND kokkos_compiler STREQUAL "nvcc")
  set(lorentz_uses_nvcc ON)
  # nvcc 13.0 and Kokkos's nvcc_wrapper stop at C++20. What they do not read is C++23 in this build too.
  set(CMAKE_CXX_STANDARD 20)
  set(lorentz_host_only_options --host-only -std=c++23)
  # Division and square roots to two units in the last place. NaN and infinity behave as ever.
  set(lorentz_fast_device_math --use_fast_math)
elseif(Kokkos_ENABLE_CUDA)
  set(lorentz_host_only_options -xc++ -Wno-unused-command-line-argument)
  set(lorentz_fast_device_math -fgpu-flush-denormals-to-zero -fgpu-approx-transcendentals
                               "SHELL:-Xarch_device -fapprox-func")
  # Clang would move a window's sums behind the test for wanted forces, away from their loads, and spill all of those.
  set(lorentz_sums_in_place "SHELL:-Xarch_device -mllvm=-disable-machine-sink")
elseif(Kokkos_ENABLE_HIP)
  set(lorentz_host_only_options -xc++ -Wno-unused-command-line-argument)
endif()

# Keeps sources that include no Kokkos header from the CUDA compiler, which is slow and trips over fmt.
function(lorentz_host_only)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set_property(GLOBAL APPEND PROPERTY lorentz_host_sources ${sources})
endfunction()

# The project's own compile options. All are private: none reaches a program that links Lorentz.
function(lorentz_configure target)
  set_property(GLOBAL APPEND PROPERTY lorentz_targets ${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -fno-math-errno -fno-trapping-math -Wno-psabi)
  if(LORENTZ_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  get_target_property(plain ${target} LORENTZ_PLAIN)
  if(lorentz_uses_nvcc AND NOT plain)
    # nvcc remarks on each line that starts with a variable named "module".
    target_compile_options(${target} PRIVATE "SHELL:-Xcudafe --diag_suppress=3189")
    if(kokkos_rdc)
      # It then makes unnamed namespaces hidden ones, and g++ remarks on each lambda that holds a type from one.
      target_compile_options(${target} PRIVATE -Wno-attributes)
    endif()
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_compile_options(${target} PRIVATE -Wno-unknown-cuda-version)
  endif()
  if(LORENTZ_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ takes each merged source for a header.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  if(LORENTZ_NATIVE AND NOT plain)
    target_compile_options(${target} PRIVATE -march=native)
  endif()
  if(LORENTZ_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${sanitizers})
    target_link_options(${target} PUBLIC ${sanitizers})
  endif()
endfunction()

# The same for a target that does not link Kokkos, and must run on any CPU.
function(lorentz_configure_plain target)
  set_target_properties(${target} PROPERTIES LORENTZ_PLAIN ON CXX_STANDARD 23)
  lorentz_configure(${target})
endfunction()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/version.hpp CONTENT [[
#define LORENTZ_VERSION "@PROJECT_VERSION@"
#define LORENTZ_BIN_TO_LIB "@lorentz_bin_to_lib@"
]])

# Every component, for the program and the tests.
add_library(lorentz_all INTERFACE)

# A library, Lorentz::NAME, from all the sources in src/NAME.
function(lorentz_add_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  add_library(lorentz_${name} ${sources})
  add_library(Lorentz::${name} ALIAS lorentz_${name})
  set_target_properties(lorentz_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH "$ORIGIN;$ORIGIN/lorentz" INSTALL_RPATH_USE_LINK_PATH ON)
  target_compile_features(lorentz_${name} PUBLIC cxx_std_20)
  target_include_directories(lorentz_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(lorentz_${name} PUBLIC ${ARGN})
  lorentz_configure(lorentz_${name})
  target_link_libraries(lorentz_all INTERFACE lorentz_${name})
  install(TARGETS lorentz_${name} EXPORT LorentzTargets
    ARCHIVE COMPONENT development LIBRARY COMPONENT runtime NAMELINK_COMPONENT development)
endfunction()

# Puts a module into the library folder's lorentz/NAME.so.
function(lorentz_install_plugin target name)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lorentz
    INSTALL_RPATH "$ORIGIN;$ORIGIN/.." INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/lorentz COMPONENT plugin)
endfunction()
