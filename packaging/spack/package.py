"""Lorentz for Spack."""

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Lorentz(CMakePackage, CudaPackage):
    """Charged-particle tracking and particle-mesh Ewald on Kokkos."""

    # There is no address to fetch from: build a checkout, with `spack dev-build`.
    has_code = False

    license("Apache-2.0")

    version("0.3.0")

    variant("mpi", default=True, description="Share jobs between ranks")
    variant("openmp", default=True, description="Use a CPU's threads", when="~cuda")
    variant("program", default=True, description="Build the lorentz program")

    conflicts("%gcc@:15", when="~cuda")
    conflicts("%gcc@:11")
    conflicts("%clang@:21")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@4.4:", type="build")
    depends_on("cli11@2:", type="build", when="+program")
    depends_on("fmt@9:", type="build")
    depends_on("nlohmann-json@3.9:", type="build")
    depends_on("googletest+gmock", type="test")
    depends_on("zlib-api")
    depends_on("mpi@3:", when="+mpi")
    depends_on("fftw precision=float,double", when="~cuda")
    depends_on("kokkos@4.7: cxxstd=20 +pic")
    depends_on("kokkos~cuda", when="~cuda")
    depends_on("kokkos+openmp", when="+openmp")
    depends_on("kokkos~openmp+serial", when="~openmp")
    depends_on("kokkos+cuda+cuda_constexpr+wrapper", when="+cuda")
    depends_on("kokkos-kernels@4.7:")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")

    def cmake_args(self) -> list[str]:
        return [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define("LORENTZ_BACKEND", "cuda" if self.spec.satisfies("+cuda") else "cpu"),
            self.define("LORENTZ_BUILD_TESTS", self.run_tests),
            self.define_from_variant("LORENTZ_BUILD_PROGRAM", "program"),
            self.define_from_variant("LORENTZ_MPI", "mpi"),
        ]
