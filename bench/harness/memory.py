"""Peak memory of a method call, measured in a new process (Linux only)."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import joblib

PAGE_BYTES = 4096


def measure_peak_bytes(instance: Any, method_name: str, *arguments: Any) -> int:
    """Return the increase in peak resident memory during the call."""
    worker_path = Path(__file__).with_name("memory_worker.py")
    with tempfile.TemporaryDirectory() as directory:
        call_path = Path(directory, "call.joblib")
        joblib.dump((instance, method_name, arguments), call_path)
        output = subprocess.check_output([sys.executable, "-P", worker_path, call_path])
    # The resolution is one page. The lower bound keeps ratios finite.
    return max(int(output), PAGE_BYTES)
