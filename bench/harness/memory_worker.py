"""Run the call pickled in `sys.argv[1]`; print the increase in peak resident bytes."""

import re
import sys
from pathlib import Path

import joblib


def read_peak_bytes() -> int:
    # getrusage is unsuitable, because a child process inherits its parent's peak.
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


if __name__ == "__main__":
    instance, method_name, arguments = joblib.load(sys.argv[1])
    Path("/proc/self/clear_refs").write_text("5")  # Resets VmHWM after unpickling.
    initial_bytes = read_peak_bytes()
    getattr(instance, method_name)(*arguments)
    print(read_peak_bytes() - initial_bytes)
