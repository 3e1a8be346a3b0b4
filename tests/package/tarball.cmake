include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

run(${CMAKE_CPACK_COMMAND} -G TGZ --config ${BUILD}/CPackConfig.cmake -D CPACK_PACKAGE_FILE_NAME=packed)
file(REMOVE_RECURSE ${WORK}/_CPack_Packages)
file(ARCHIVE_EXTRACT INPUT ${WORK}/packed.tar.gz DESTINATION ${WORK})
set(prefix ${WORK}/moved)
file(RENAME ${WORK}/packed ${prefix})

run(${prefix}/bin/lorentz info)
expect_output("SIMD width: [0-9]+\nMPI: .*\nPlug-in [a-z]")

file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${prefix}/${LIBDIR}/liblorentz.so RESOLVED_DEPENDENCIES_VAR needed)
list(FILTER needed EXCLUDE REGEX "/(libc|libm|libdl|libpthread|libstdc\\+\\+|libgcc_s|ld-linux[^/]*)\\.so")
if(needed)
  message(FATAL_ERROR "liblorentz.so needs ${needed}")
endif()

consume(${SOURCE}/examples/plain plain -DLorentz_ROOT=${prefix} -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON)
consume(${SOURCE}/examples kokkos -DLorentz_ROOT=${prefix})

skip_without(pkg-config)
run(${CMAKE_COMMAND} -E env PKG_CONFIG_PATH=${prefix}/${LIBDIR}/pkgconfig pkg-config --cflags --libs lorentz)
separate_arguments(flags UNIX_COMMAND ${output})
run(cc -std=c11 -pedantic-errors -fsyntax-only ${flags} ${prefix}/include/lorentz/lorentz.h)
run(cc -std=c23 ${SOURCE}/examples/plain/02_madelung.c ${flags} -lm -Wl,-rpath,${prefix}/${LIBDIR} -o madelung)
run(${WORK}/madelung)
expect_output("1\\.76267")
