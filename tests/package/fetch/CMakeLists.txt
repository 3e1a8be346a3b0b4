cmake_minimum_required(VERSION 4.4)
project(Consumer LANGUAGES CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(Lorentz GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(Lorentz)

add_subdirectory(${EXAMPLES}/plain plain)

add_executable(on_kokkos ${EXAMPLES}/01_track_an_event.cpp)
set_target_properties(on_kokkos PROPERTIES CXX_EXTENSIONS OFF)
target_link_libraries(on_kokkos PRIVATE Lorentz::tracking Lorentz::simulation)
add_test(NAME on_kokkos COMMAND on_kokkos)
set_tests_properties(on_kokkos PROPERTIES PASS_REGULAR_EXPRESSION "[1-9][0-9][0-9]+ tracks")
