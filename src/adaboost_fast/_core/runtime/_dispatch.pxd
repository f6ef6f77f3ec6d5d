from ..kernels._data cimport DataKernels
from ..kernels._histogram cimport HistogramKernels
from ..kernels._predict cimport PredictKernels
from ..kernels._samples cimport SampleKernels
from ..kernels._split cimport SplitKernels


cdef extern from "kernels/kernel_table.h" nogil:
    ctypedef struct KernelTable:
        const char* name
        DataKernels data
        SampleKernels samples
        HistogramKernels histogram
        SplitKernels split
        PredictKernels predict

    int list_supported_kernels(const KernelTable** tables)


cdef const KernelTable* get_kernels() noexcept nogil
