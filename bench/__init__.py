"""Benchmarks of adaboost_fast. Run `python -m bench` from the project's root.

Each item imports only from those below it:

- `cli`: argument parsing and the main loop.
- `reporting`: terminal tables, the JSON record, the Markdown pages and the chart.
- `suites`: the benchmarks and their targets.
- `baselines`: one adapter per library that adaboost_fast is compared with.
- `harness`: measurement of time, memory and held-out scores.
- `datasets`, `settings`.

`results/README.md` has the recorded results, the method and the options.
"""
