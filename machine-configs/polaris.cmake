# ALCF's Polaris: four A100s a node, under PBS. UNTESTED: written from public documentation.
# First: swap to PrgEnv-gnu with the newest g++ that your CUDA toolkit takes, load that toolkit, and set Kokkos_ROOT.
lorentz_load(compilers/cray backends/nvcc launchers/mpiexec)
lorentz_default(LORENTZ_GPU_ARCH sm_80)
