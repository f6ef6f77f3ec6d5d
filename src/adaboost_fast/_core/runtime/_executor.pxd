from libc.stdint cimport int32_t, int64_t

from ._arena cimport Arena

ctypedef void (*Task)(void* context, int64_t index, int thread) noexcept nogil

cdef enum Schedule:
    DYNAMIC  # each thread takes the next task
    STATIC  # task i runs on thread i % thread_count, whose cache has its data
    CONTIGUOUS  # likewise fixed, but each thread runs one range of tasks

ctypedef struct TaskRecord:
    int64_t index
    Schedule schedule
    double duration_ns


cdef class TaskTrace:
    cdef int thread_count
    cdef TaskRecord* records
    cdef int64_t count, capacity
    cdef Arena arena


cdef class ParallelExecutor:
    cdef TaskTrace trace  # or None
    cdef readonly int thread_count
    cdef bint is_running
    cdef int32_t has_pending_exception
    cdef double last_signal_check_ns

    cdef int run_tasks(
        self, Task task, void* context, int64_t task_count, double cost_ns,
        Schedule schedule, int calling_thread=*,
    ) except -1 nogil
    cdef bint try_run_tasks(
        self, Task task, void* context, int64_t task_count, double cost_ns,
        Schedule schedule, int calling_thread,
    ) noexcept nogil
    cdef bint can_run_parallel(self, double cost_ns) noexcept nogil
    cdef int count_parts(self, double cost_ns) noexcept nogil
    cdef bint is_interrupted(self, int thread) noexcept nogil
    cdef int check_interrupt(self) except -1 nogil
