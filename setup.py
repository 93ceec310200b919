"""Build the compiled kernels. Everything else is declared in pyproject.toml."""

import os
import sysconfig
from glob import glob
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# The sweep is compiled once per instruction set, and a module is imported only on a
# processor that can run it. These are its extra flags for (GCC or Clang, MSVC).
SWEEPS = {
    "sweep_avx2": (["-mavx2", "-mfma", "-mpopcnt"], ["/arch:AVX2"]),
    "sweep_avx512": (["-mavx512f", "-mfma", "-mpopcnt"], ["/arch:AVX512"]),
    "sweep_vector128": (["-DVECTOR128"], ["/DVECTOR128"]),
}
MODULES = sorted({Path(one).stem for one in glob("_sampler/*.pyx")} - SWEEPS.keys())
if sysconfig.get_platform().endswith(("x86_64", "amd64")):
    MODULES += SWEEPS
elif sysconfig.get_platform().endswith(("aarch64", "arm64", "universal2")):
    MODULES.append("sweep_vector128")


class BuildWithFlags(build_ext):
    def initialize_options(self) -> None:
        super().initialize_options()
        self.parallel = os.name == "posix"  # on all processors; MSVC's setup would race

    def build_extension(self, ext: Extension) -> None:
        gcc, msvc = SWEEPS.get(ext.name.rpartition(".")[2], ([], []))
        is_msvc = self.compiler.compiler_type == "msvc"
        ext.extra_compile_args = msvc if is_msvc else ["-O3", "-g0", *gcc]
        super().build_extension(ext)


setup(
    cmdclass={"build_ext": BuildWithFlags},
    ext_modules=cythonize(
        [
            Extension(
                f"sklearn_mtm._sampler.{name}",
                [f"_sampler/{name}.pyx"],
                include_dirs=["_sampler"],
                depends=glob("_sampler/*.h"),
            )
            for name in MODULES
        ],
        build_dir="build",
        include_path=["_sampler"],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    ),
)
