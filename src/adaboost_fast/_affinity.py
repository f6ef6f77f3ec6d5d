"""Access to all CPU cores when OpenMP thread binding is enabled.

With OMP_PROC_BIND or OMP_PLACES, the first OpenMP runtime to load, usually the copy in
scikit-learn's wheel, pins the main thread to one core. A second runtime, joblib's core
count and every new Python thread would then see only that core.
"""

import ctypes
import os
from collections.abc import Generator
from contextlib import contextmanager
from functools import cache

import joblib
from threadpoolctl import ThreadpoolController

_BINDING_VARIABLES = "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"


@cache
def _list_bound_cores() -> frozenset[int]:
    """Return the cores in the OpenMP places of all loaded runtimes, if any."""
    cores: set[int] = set()
    if hasattr(os, "sched_setaffinity") and os.environ.keys() & _BINDING_VARIABLES:
        for runtime in ThreadpoolController().select(user_api="openmp").lib_controllers:
            library = runtime.dynlib
            for place in range(library.omp_get_num_places()):
                core_ids = (ctypes.c_int * library.omp_get_place_num_procs(place))()
                library.omp_get_place_proc_ids(place, core_ids)
                cores.update(core_ids)
    return frozenset(cores)


@contextmanager
def use_all_cores() -> Generator[None]:
    """Widen the calling thread's affinity to every core in the OpenMP places."""
    if not (cores := _list_bound_cores()):
        yield
        return
    previous_cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, previous_cores)


@cache
def count_cores() -> int:
    with use_all_cores():
        return joblib.cpu_count()
