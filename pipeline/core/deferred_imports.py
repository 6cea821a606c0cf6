"""Lazy loading of modules that a library imports eagerly and never uses."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec

UNUSED_NUMPY_MODULES = ("f2py", "polynomial", "testing")


def defer_unused_numpy_modules() -> None:
    """Make `UNUSED_NUMPY_MODULES` load at their first attribute access.

    Importing SciPy reads every attribute of `numpy`, and these take half of its import time.
    """
    for attribute in UNUSED_NUMPY_MODULES:
        name = f"numpy.{attribute}"
        if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(sys.modules["numpy"], attribute, module)
