set(same_toolchain -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
                   -DKokkos_DIR=${Kokkos_DIR} -DKokkosKernels_DIR=${KokkosKernels_DIR} -DLORENTZ_MPI=${LORENTZ_WITH_MPI})

function(lorentz_add_package_test name script)
  add_test(NAME Package.${name} COMMAND ${CMAKE_COMMAND} -D BUILD=${PROJECT_BINARY_DIR} -D SOURCE=${PROJECT_SOURCE_DIR}
    -D WORK=${CMAKE_CURRENT_BINARY_DIR}/${script} -D LIBDIR=${CMAKE_INSTALL_LIBDIR} "-DTOOLCHAIN=${same_toolchain}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
  set_tests_properties(Package.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: " RESOURCE_LOCK package TIMEOUT 3600)
endfunction()

lorentz_add_package_test(TarballServesConsumersWhereverItIsUnpacked tarball)
lorentz_add_package_test(DebHoldsAProgramThatRuns deb)
lorentz_add_package_test(FetchContentServesConsumers fetch)
