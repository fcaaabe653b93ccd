"""One module a suite. Each has a docstring for --help, run(options), and optionally add_arguments(parser)."""

import argparse
import importlib
import pkgutil
from types import ModuleType


def by_name() -> dict[str, ModuleType]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return {name: importlib.import_module(f"{__name__}.{name}") for name in names}


def add_own_arguments(suite: ModuleType, parser: argparse.ArgumentParser) -> None:
    if hasattr(suite, "add_arguments"):
        suite.add_arguments(parser)
