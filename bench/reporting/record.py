"""The JSON record: the latest measurements of each benchmark, and their environment."""

import json
import platform
import re
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import joblib

from adaboost_fast._core.runtime._dispatch import get_instruction_set

from ..harness.measurement import Measurement

LIBRARIES = "adaboost_fast", "scikit-learn", "numpy", "lightgbm", "xgboost"


@dataclass(frozen=True)
class BenchmarkRecord:
    environment: str
    budget_seconds: float
    measurements: list[Measurement]


type Records = dict[str, BenchmarkRecord]


def load_records(path: Path) -> Records:
    if not path.exists():
        return {}
    return {
        name: BenchmarkRecord(
            record["environment"],
            record["budget_seconds"],
            [Measurement(**fields) for fields in record["measurements"]],
        )
        for name, record in json.loads(path.read_text()).items()
    }


def save_records(records: Records, path: Path) -> None:
    path.write_text(json.dumps(records, indent=1, default=asdict) + "\n")


def describe_environment() -> str:
    processor = platform.processor()
    if (cpuinfo_path := Path("/proc/cpuinfo")).exists():
        names = re.findall(r"model name\s*: (.*)", cpuinfo_path.read_text())
        processor = names[0] if names else processor
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"{processor} {platform.machine()}, {get_instruction_set()}, "
        f"{joblib.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}, {versions}"
    )
