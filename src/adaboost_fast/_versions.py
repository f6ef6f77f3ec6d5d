"""Version information for bug reports."""

import platform
import sys
from importlib.metadata import version

from ._core.runtime._dispatch import get_instruction_set, list_instruction_sets
from ._core.runtime._executor import get_thread_count, has_openmp

_PACKAGE_NAMES = (
    "adaboost_fast",
    "numpy",
    "scipy",
    "scikit-learn",
    "narwhals",
    "joblib",
    "babel",
    "python-dateutil",
)


def show_versions() -> None:
    """Print the package versions, the instruction set and the default thread count."""
    details = {
        **{name: version(name) for name in _PACKAGE_NAMES},
        "python": sys.version,
        "platform": platform.platform(),
        "instruction set": get_instruction_set(),
        "available sets": ", ".join(list_instruction_sets()),
        "OpenMP": "yes" if has_openmp() else "no",
        "threads": get_thread_count(None),
    }
    for name, value in details.items():
        print(f"{name:>15}: {value}")
