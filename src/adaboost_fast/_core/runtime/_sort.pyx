"""NumPy's vectorized quicksort, callable without the GIL.

For numeric types it works in place, ignores its array argument and cannot fail.
"""
cimport numpy as cnp

cnp.import_array()

cdef extern from *:
    """
    #define get_functions(type) PyDataType_GetArrFuncs(PyArray_DescrFromType(type))
    """
    ctypedef struct PyArray_ArrFuncs:
        int (*sort[1])(void*, cnp.npy_intp, void*) noexcept nogil
        int (*argsort[1])(void*, cnp.npy_intp*, cnp.npy_intp, void*) noexcept nogil
    PyArray_ArrFuncs* get_functions(int)

cdef PyArray_ArrFuncs* uint64_functions = get_functions(cnp.NPY_UINT64)
cdef PyArray_ArrFuncs* float64_functions = get_functions(cnp.NPY_FLOAT64)


cdef void sort_keys(uint64_t* keys, int64_t count) noexcept nogil:
    if count > 1:
        uint64_functions.sort[0](keys, count, NULL)


cdef void sort_values(double* values, int64_t count) noexcept nogil:
    float64_functions.sort[0](values, count, NULL)


cdef void argsort_values(
    double* values, int64_t* indices, int64_t count
) noexcept nogil:
    cdef int64_t index
    for index in range(count):
        indices[index] = index
    float64_functions.argsort[0](values, <cnp.npy_intp*>indices, count, NULL)
