from libc.stdint cimport int32_t, int64_t


cdef extern from "kernels/common.h":
    enum:
        LANES, MAX_BIN_COUNT


cdef extern from "kernels/platform.h" nogil:
    int32_t fetch_add_relaxed(int32_t* counter, int32_t step)
    int64_t fetch_add_int64 "fetch_add_relaxed"(int64_t* counter, int64_t step)
    int32_t load_relaxed(int32_t* flag)
    int32_t exchange_atomically(int32_t* flag, int32_t value)
    double load_double_relaxed(double* address)
    void store_max_relaxed(double* address, double value)
    void prefetch_for_read(const void* address)
    void prefetch_for_later(const void* address)
    void prefetch_for_write(const void* address)
    double get_monotonic_time_ns()
