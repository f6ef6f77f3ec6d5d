from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from ._common cimport LANES
from ._samples cimport HistogramUpdate, SampleArrays


cdef extern from "kernels/histogram.h" nogil:
    enum:
        POSITIVE_RESIDUAL, NEGATIVE_RESIDUAL
        MAX_COMPACT_ROW_COUNT

    ctypedef struct HistogramShape:
        int64_t channel_stride
        int32_t channel_count, count_channel
        bint has_count_channel

    ctypedef struct ActiveChannels:
        int32_t count, weight_count
        int32_t* channels
        int32_t* positions

    ctypedef struct Quantizer:
        SampleArrays samples
        double* multipliers
        double center

    ctypedef struct UpdateList:
        const HistogramUpdate* updates
        int64_t count, count_sign
        const uint32_t* sample_counts

    ctypedef struct FeatureGroup:
        int64_t histogram_offset, row_stride
        int32_t lane_count, bin_count
        bint has_missing_values, can_compact
        bint has_numeric_features, has_categorical_features
        const uint8_t* interior_masks
        const uint8_t* bin_indices
        const uint16_t* bin_indices_uint16
        int64_t default_bins[LANES]

    ctypedef struct SparseBins:
        const int64_t* row_starts
        const uint32_t* offsets

    ctypedef struct HistogramKernels:
        void list_updates(
            const Quantizer*, const HistogramShape*, const uint32_t*, int64_t, int64_t,
            HistogramUpdate*, bint, int64_t*
        ) nogil
        void add_dense(
            const HistogramShape*, const UpdateList*, const FeatureGroup*, int64_t,
            int64_t*
        ) nogil
        void add_feature(
            const HistogramShape*, const UpdateList*, const uint8_t*, int64_t*
        ) nogil
        void add_compact(
            const HistogramShape*, const UpdateList*, const FeatureGroup*,
            const uint8_t*, int64_t*, uint8_t*, uint8_t*
        ) nogil
        void add_sparse(
            const HistogramShape*, const UpdateList*, const SparseBins*, int64_t*
        ) nogil
        void fill_default_bins(
            const HistogramShape*, const ActiveChannels*, const FeatureGroup*,
            const int64_t*, int64_t*
        ) nogil
        void subtract_histograms(
            const int64_t*, const int64_t*, int64_t, int64_t*
        ) nogil
        void add_histogram(const int64_t*, int64_t, int64_t*) nogil
