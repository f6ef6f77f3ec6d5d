import sklearn
from threadpoolctl import threadpool_limits

from adaboost_fast import show_versions
from adaboost_fast._core.runtime._dispatch import get_instruction_set


def test_show_versions_reports_versions_instruction_set_and_threads(capsys):
    with threadpool_limits(1):
        show_versions()
    lines = capsys.readouterr().out.splitlines()
    fields = dict(line.strip().split(": ", 1) for line in lines)
    assert fields["scikit-learn"] == sklearn.__version__
    assert fields["instruction set"] == get_instruction_set()
    assert fields["threads"] == "1"
