"""Selection of the kernels' instruction set."""

import os

import pytest

from adaboost_fast._core.runtime import _dispatch
from helpers.execution import run_python


def test_environment_variable_selects_the_instruction_set():
    script = """
        from adaboost_fast._core.runtime import _dispatch
        print(_dispatch.get_instruction_set())
    """
    environment = os.environ | {"ADABOOST_FAST_ISA": "baseline"}
    assert run_python(script, env=environment) == "baseline"
    with pytest.raises(ValueError, match="ADABOOST_FAST_ISA must be one of"):
        _dispatch.set_instruction_set("unknown")
