# This folder also builds alone, against an installed Lorentz.
cmake_minimum_required(VERSION 3.25)
project(LorentzExamples LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_package(Lorentz REQUIRED COMPONENTS tracking simulation ewald)
  enable_testing()
endif()

add_executable(01_track_an_event 01_track_an_event.cpp)
target_link_libraries(01_track_an_event PRIVATE Lorentz::tracking Lorentz::simulation)
add_test(NAME Example.01_track_an_event COMMAND 01_track_an_event)
set_tests_properties(Example.01_track_an_event PROPERTIES PASS_REGULAR_EXPRESSION "[1-9][0-9][0-9]+ tracks.*pT [0-9]")

add_executable(02_molten_salt 02_molten_salt.cpp)
target_link_libraries(02_molten_salt PRIVATE Lorentz::ewald)
add_test(NAME Example.02_molten_salt COMMAND 02_molten_salt)
