"""A weighted bootstrap, with the random stream and the result of RandomState.choice."""
cimport cython
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport INFINITY
from libc.string cimport memset

from ..kernels._common cimport LANES
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport STATIC
from ..runtime._integers cimport divide_up

import numpy as np

cnp.import_array()

cdef enum:
    BATCH_SIZE = 16384


@cython.final
cdef class BootstrapSampler:
    def __cinit__(self, int64_t row_count, random_state, ParallelExecutor executor):
        cdef Arena arena = Arena()
        self.row_count, self.executor, self.arena = row_count, executor, arena
        self.bit_generator = np.random.default_rng(random_state).bit_generator
        self.stream = <bitgen_t*>PyCapsule_GetPointer(
            self.bit_generator.capsule, "BitGenerator"
        )
        cdef int64_t line_count = divide_up(row_count, LANES)
        self.distribution = CumulativeDistribution(
            line_count=line_count,
            total=0,
            cumulative=<double*>arena.allocate(line_count * LANES, sizeof(double)),
            line_ends=<double*>arena.allocate(line_count + LANES, sizeof(double)),
            guide_table=<uint32_t*>arena.allocate(line_count + 2, sizeof(uint32_t)),
        )
        self.uniforms = <double*>arena.allocate(
            min(row_count, 2 * BATCH_SIZE), sizeof(double)
        )
        self.batch_rows = <uint32_t*>arena.allocate(
            min(row_count, BATCH_SIZE), sizeof(uint32_t)
        )
        self.sample_counts = <uint32_t*>arena.allocate(row_count, sizeof(uint32_t))

    def draw_indices(self, SampleWeights weights):
        """Return the rows of a new sample, in the order drawn."""
        cdef cnp.npy_intp length = self.row_count
        if not self.drawn_rows:
            self.drawn_rows = <uint32_t*>self.arena.allocate(length, sizeof(uint32_t))
        with nogil:
            self.draw_sample(weights)
        return cnp.PyArray_SimpleNewFromData(
            1, &length, cnp.NPY_UINT32, self.drawn_rows
        ).astype(np.intp)

    cdef int draw_sample(self, SampleWeights weights) except -1 nogil:
        """Update `sample_counts`. The random stream is serial, so one thread generates
        a batch of uniforms while another selects the rows of the previous batch."""
        cdef double cost_ns = 5.0 * min(self.row_count, BATCH_SIZE)
        with gil:
            self.weights = weights
            with self.bit_generator.lock, nogil:
                for self.batch in range(divide_up(self.row_count, BATCH_SIZE) + 1):
                    self.executor.run_tasks(run_stage, <void*>self, 2, cost_ns, STATIC)
        return 0

    cdef void generate_uniforms(self, int64_t batch) noexcept nogil:
        cdef bitgen_t* stream = self.stream
        cdef double* uniforms = self.uniforms + batch % 2 * BATCH_SIZE
        cdef int64_t index, count = min(self.row_count - batch * BATCH_SIZE, BATCH_SIZE)
        # Acquires all the cache lines from the other core at once.
        memset(uniforms, 0, max(0, count) * sizeof(double))
        for index in range(count):
            uniforms[index] = stream.next_double(stream.state)

    cdef void build_distribution(self) noexcept nogil:
        """Add the weights sequentially, at scikit-learn's scale, to round as NumPy
        does. Any other rounding would likely change one of 300,000 draws."""
        cdef int64_t row, line, label, line_count = self.distribution.line_count
        cdef double* cumulative = self.distribution.cumulative
        cdef double* line_ends = self.distribution.line_ends
        cdef uint32_t* guide_table = self.distribution.guide_table
        cdef const double* weights = self.weights.unscaled
        cdef const int64_t* class_starts = self.weights.class_starts
        cdef double scale, total = 0
        cdef uint32_t max_line = 0
        for label in range(self.weights.class_count):
            scale = self.weights.scales[label]
            for row in range(class_starts[label], class_starts[label + 1]):
                total += weights[row] * scale
                cumulative[row] = total
        self.distribution.total = total
        for row in range(self.row_count - 1, line_count * LANES):
            cumulative[row] = INFINITY
        memset(guide_table, 0, (line_count + 2) * sizeof(uint32_t))
        for line in range(line_count - 1):
            total = line_ends[line] = cumulative[(line + 1) * LANES - 1]
            guide_table[min(<int64_t>(total * line_count), line_count) + 1] = line + 1
        for line in range(line_count - 1, line_count + LANES):
            line_ends[line] = INFINITY
        for line in range(line_count + 1):
            max_line = guide_table[line] = max(max_line, guide_table[line])
        memset(self.sample_counts, 0, self.row_count * sizeof(uint32_t))

    cdef void select_rows(self, int64_t batch) noexcept nogil:
        cdef int64_t start = batch * BATCH_SIZE
        get_kernels().samples.draw_rows(
            &self.distribution, self.uniforms + batch % 2 * BATCH_SIZE,
            min(self.row_count - start, BATCH_SIZE),
            self.drawn_rows + start if self.drawn_rows else self.batch_rows,
            self.sample_counts,
        )


cdef void run_stage(void* sampler, int64_t stage, int _thread) noexcept nogil:
    cdef int64_t batch = (<BootstrapSampler>sampler).batch
    if stage == 1:
        (<BootstrapSampler>sampler).generate_uniforms(batch)
    elif batch == 0:
        (<BootstrapSampler>sampler).build_distribution()
    else:
        (<BootstrapSampler>sampler).select_rows(batch - 1)
