lorentz_add_component(core Kokkos::kokkos)
lorentz_add_component(tracking Lorentz::core)
lorentz_add_component(simulation Lorentz::tracking)
lorentz_add_component(ewald Lorentz::comm)
target_link_libraries(lorentz_ewald PRIVATE ${lorentz_fft_libraries})
target_include_directories(lorentz_ewald SYSTEM PRIVATE ${LORENTZ_FFTW_INCLUDE})
lorentz_add_component(io Lorentz::simulation Lorentz::ewald)
target_link_libraries(lorentz_io PRIVATE ZLIB::ZLIB $<BUILD_INTERFACE:fmt::fmt-header-only> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

foreach(folder alignment api comm farm profiling)
  add_subdirectory(${folder})
endforeach()

lorentz_host_only(ewald/model/*.cpp io/*.cpp io/*/*.cpp simulation/*.cpp cli/*.cpp cli/page/*.cpp)

target_compile_options(lorentz_tracking PRIVATE ${lorentz_fast_device_math})
target_compile_options(lorentz_ewald PRIVATE ${lorentz_sums_in_place})

if(LORENTZ_BUILD_PROGRAM)
  find_package(CLI11 2 REQUIRED)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp)
  add_executable(lorentz ${sources})
  target_link_libraries(lorentz PRIVATE lorentz_all lorentz_survey CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt-header-only)
  set_target_properties(lorentz PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH "$ORIGIN/${lorentz_bin_to_lib};$ORIGIN/${lorentz_bin_to_lib}/lorentz")
  lorentz_configure(lorentz)
  install(TARGETS lorentz COMPONENT program)
endif()
