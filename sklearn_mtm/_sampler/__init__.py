"""The compiled kernels, built from the sources in the top-level ``_sampler`` folder."""

import os
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from types import ModuleType

if PathFinder.find_spec("cpu", __path__) is None:
    raise ImportError(
        f"The kernels are not compiled in {__path__[0]}. Leave the clone's folder "
        "to use the installed package, or run `pip install -e .` in it."
    )

from sklearn_mtm._sampler import cpu

_OVERRIDE = "SKLEARN_MTM_SIMD"


def instruction_sets() -> list[str]:
    """Return the instruction sets that were built and can run here, best first."""
    return [name for name in cpu.supported() if find_spec(f"{__name__}.sweep_{name}")]


def load_sweep() -> ModuleType:
    """Import the sweep for the best instruction set, or for the one the user forces."""
    available = instruction_sets()
    name = os.environ.get(_OVERRIDE) or available[0]
    if name not in available:
        raise ValueError(
            f"{_OVERRIDE}={name!r}, but this machine can run only {available}."
        )
    return import_module(f"{__name__}.sweep_{name}")
