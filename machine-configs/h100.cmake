# One NVIDIA H100. Tested with nvcc 13.0, g++ 12.2, Kokkos 4.7.99 and Open MPI 4.1; run on Ubuntu 24.04, driver 580.
lorentz_load(backends/nvcc launchers/mpiexec)
lorentz_default(LORENTZ_GPU_ARCH sm_90)
