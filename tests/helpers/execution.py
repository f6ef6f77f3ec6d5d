"""Run code on each instruction set, under an interrupt, or in a subprocess."""

import signal
import subprocess
import sys
import textwrap

import pytest

from adaboost_fast._core.runtime import _dispatch

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="requires Linux")


def run_on_each_instruction_set(function):
    """Return the result of `function()` for each instruction set that this CPU has."""
    original_name, results = _dispatch.get_instruction_set(), []
    try:
        for name in _dispatch.list_instruction_sets():
            _dispatch.set_instruction_set(name)
            results.append(function())
    finally:
        _dispatch.set_instruction_set(original_name)
    return results


def interrupt_fit(model, X, y, cpu_seconds=0.4):
    """Assert that `fit` raises KeyboardInterrupt on a signal after `cpu_seconds`."""
    original_handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, cpu_seconds)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(X, y)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, original_handler)


def run_python(script, **options):
    """Run `script` in a subprocess, assert that it succeeds, and return its stdout."""
    command = [sys.executable, "-P", "-c", textwrap.dedent(script)]
    process = subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=False, **options
    )
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()
