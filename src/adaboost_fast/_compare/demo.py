"""The `adaboost-fast-demo` command."""

import argparse

from sklearn import datasets

from .comparison import compare

_MIN_COUNT = 10


def main(arguments: list[str] | None = None) -> None:
    """Print `compare` for two of scikit-learn's datasets and a generated one."""
    parser = argparse.ArgumentParser(
        prog="adaboost-fast-demo",
        description="Compare the times and scores of adaboost_fast and scikit-learn.",
    )
    parser.add_argument(
        "--rows",
        type=_parse_count,
        default=30_000,
        help="rows of generated data (default: %(default)s)",
    )
    parser.add_argument(
        "--rounds",
        type=_parse_count,
        default=200,
        help="boosting rounds (default: %(default)s)",
    )
    options = parser.parse_args(arguments)
    examples = {
        "Breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "Handwritten digits": datasets.load_digits(return_X_y=True),
        "Generated data": datasets.make_classification(
            options.rows, 50, n_informative=20, n_redundant=5, random_state=0
        ),
    }
    for title, (X, y) in examples.items():
        print(title, flush=True)
        print(compare(X, y, n_estimators=options.rounds), end="\n\n")
    print("On your own data: print(adaboost_fast.compare(X, y, n_estimators=200))")


def _parse_count(argument: str) -> int:
    if not argument.isdecimal() or int(argument) < _MIN_COUNT:
        raise argparse.ArgumentTypeError(
            f"expected an integer of at least {_MIN_COUNT}; got {argument!r}"
        )
    return int(argument)
