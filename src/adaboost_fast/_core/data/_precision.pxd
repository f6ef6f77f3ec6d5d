from libc.math cimport fabs

from ._sort_result cimport SortResult
from ._sorted_feature cimport SortedFeature, TrainingMatrix


cdef bint requires_float64(
    const TrainingMatrix* training, const SortedFeature* feature,
    const SortResult* result, double* scratch,
) noexcept nogil


cdef inline bint are_distinct(double low, double high, double tolerance) noexcept nogil:
    """Whether they differ by over `tolerance`, and the last few bits of a float64."""
    return high - low > max(tolerance, 2.0 ** -50 * fabs(high))
