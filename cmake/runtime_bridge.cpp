// What Debian's Kokkos needs beyond glibc 2.36. debian-kokkos.sh builds it.

#include <cstdlib>

// C23's differs only in reading the prefix 0b. It is the default version, since AddressSanitizer looks it up by name.
extern "C" __attribute__((symver("__isoc23_strtol@@GLIBC_2.38"))) long read_integer(const char* text, char** end,
                                                                                    int base) {
  return std::strtol(text, end, base);
}
