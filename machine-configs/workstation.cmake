# A Linux machine without a GPU. Tested on Debian 12: g++ 16.2, Kokkos 5.2 with OpenMP, Open MPI 4.1.
lorentz_load(compilers/gcc backends/cpu options/native)
