from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t


cdef extern from "kernels/data.h" nogil:
    enum:
        CAST_HAS_INFINITY, CAST_ROUNDS, CAST_UNDERFLOWS, CAST_OVERFLOWS
    const uint32_t ROW_MASK, IS_NEW_VALUE, CAN_SPLIT_BEFORE
    const double MIN_SPLIT_GAP

    ctypedef enum ElementType:
        FLOAT64, FLOAT32, INT64, INT32, INT16, INT8, UINT64, UINT32, UINT16, UINT8

    ctypedef struct StridedArray:
        const char* data
        int64_t stride
        ElementType type

    ctypedef struct Matrix:
        int64_t row_count, feature_count, feature_stride
        StridedArray values, indptr, indices
        const StridedArray* columns
        bint is_sparse

    ctypedef struct DataKernels:
        void load_tile(
            const Matrix*, const int64_t*, int64_t, int64_t, const int32_t*, int64_t,
            double*, int64_t
        ) nogil
        bint has_infinity(const Matrix*, int64_t, int64_t) nogil
        int cast_to_float32(const double*, int64_t, float*) nogil
        void interleave_bins(const uint8_t**, int64_t, int64_t, uint8_t*, int64_t) nogil
        int64_t pack_keys(
            const float*, const uint32_t*, int64_t, float, uint64_t*
        ) nogil
        bint sort_by_radix(uint64_t*, int64_t, uint64_t*) nogil
        int64_t unpack_keys(const uint64_t*, int64_t, uint32_t*) nogil

    double get_value(StridedArray, int64_t index)
    int64_t get_index(StridedArray, int64_t index)
    StridedArray get_dense_column(const Matrix*, int64_t feature)
    double get_element(const Matrix*, int64_t row, int64_t feature)
    bint can_split_between(float low, float high)
    uint64_t make_sort_key(float value, uint32_t row)
