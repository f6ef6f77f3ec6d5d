from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "kernels/samples.h" nogil:
    enum:
        RIGHT, LEFT, COMPARE_VALUE
        UPDATE_PADDING

    ctypedef enum RegressionLoss:
        LINEAR_LOSS, SQUARE_LOSS, EXPONENTIAL_LOSS

    ctypedef struct BinRule:
        uint8_t last_left_bin, last_undecided_bin, missing_direction

    ctypedef struct SampleArrays:
        const double* weights
        const uint16_t* labels
        const int64_t* class_starts
        const double* targets
        const uint32_t* sample_counts
        double access_cost_ns

    ctypedef struct HistogramUpdate:
        uint32_t row, channel
        int64_t value

    ctypedef struct CumulativeDistribution:
        int64_t line_count
        double total
        double* cumulative
        double* line_ends
        uint32_t* guide_table

    ctypedef struct Moments:
        int64_t sample_count
        double sum, sum_of_squares

    ctypedef struct SampleKernels:
        void compare_bins(BinRule, const uint8_t*, int64_t, uint8_t*) nogil
        void gather_bytes(const uint8_t*, const uint32_t*, int64_t, uint8_t*) nogil
        void set_row_bits(const uint32_t*, int64_t, uint64_t*) nogil
        int64_t partition_rows(
            const uint32_t*, int64_t, const uint8_t*, uint32_t*, uint32_t*
        ) nogil
        int64_t list_matches(const uint8_t*, int64_t, int64_t, uint8_t, uint32_t*) nogil
        void draw_rows(
            const CumulativeDistribution*, const double*, int64_t, uint32_t*, uint32_t*
        ) nogil
        Moments compute_moments(
            const SampleArrays*, const uint32_t*, int64_t, double
        ) nogil
        double sum_at_rows(const double*, const uint32_t*, int64_t) nogil
        double sum_squares_at_rows(const double*, const uint32_t*, int64_t) nogil
        double sum_products(const double*, const double*, int64_t) nogil
        int64_t scale_weights(double*, int64_t, double, double*) nogil
        double compute_residuals(double*, const double*, int64_t) nogil
        double compute_weighted_loss(
            double*, const double*, int64_t, double, RegressionLoss
        ) nogil
        double multiply_by_exp(double*, const double*, int64_t, double, double) nogil

    double estimate_access_cost_ns(int64_t)
    int64_t quantize_weight(double weight)
    int64_t count_rows_below(const uint32_t* rows, int64_t count, int64_t limit)
