include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Lorentz)
configure_package_config_file(cmake/LorentzConfig.cmake.in LorentzConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(LorentzConfigVersion.cmake COMPATIBILITY SameMajorVersion)

install(DIRECTORY include/lorentz TYPE INCLUDE)
install(EXPORT LorentzTargets NAMESPACE Lorentz:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/LorentzConfig.cmake ${PROJECT_BINARY_DIR}/LorentzConfigVersion.cmake
        DESTINATION ${package_folder})
