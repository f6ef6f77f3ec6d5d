"""Runs tasks on threads when that reduces run time, and handles signals meanwhile."""
cimport cython
from cython.parallel cimport prange
from posix.unistd cimport usleep

from ..kernels._common cimport (
    exchange_atomically, fetch_add_relaxed, get_monotonic_time_ns, load_relaxed,
)
from ._integers cimport get_part_start

import operator
import os

from ..._affinity import count_cores

cdef extern from "kernels/threads.h" nogil:
    bint HAS_OPENMP
    int get_thread_limit()
    bint can_start_threads(int count)
    bint run_on_new_threads(int count, void (*body)(void*, int) noexcept nogil, void*)
    void pause_thread_pool()

cdef extern from "Python.h":
    int check_signals "PyErr_CheckSignals"()  # leaves the exception set

ctypedef struct ParallelRegion:
    void* executor
    Task task
    void* context
    int64_t task_count
    Schedule schedule
    bint is_long
    int32_t started_count, finished_count
    double start_ns, end_ns  # of thread 0's tasks

# Estimated costs.
cdef double MIN_PARALLEL_COST_NS = 5e3 if HAS_OPENMP else 1e5  # to create threads
cdef double MIN_EXECUTOR_COST_NS = 1e5
cdef double MIN_INTERRUPTIBLE_COST_NS = 1e6
cdef double ALWAYS_PARALLEL_COST_NS = 5e7  # exceeds any stall
# Measured times.
cdef double MAX_SAVED_NS = 5e6
cdef double MAX_STALL_NS = 1e6
cdef double MAX_BACKOFF_NS = 1e9
cdef double SIGNAL_CHECK_INTERVAL_NS = 5e7

cdef extern from *:
    """
    static _Thread_local double net_saved_ns, backoff_ns, serial_deadline_ns;
    """
    # The backoff state outlives a fit, because barrier stalls depend on system load. It
    # is per calling thread, so that one fit's stall does not serialize concurrent fits.
    double net_saved_ns, backoff_ns, serial_deadline_ns


def has_openmp():
    return HAS_OPENMP


def get_thread_count(n_jobs):
    """None is OpenMP's current default; -1 is all cores, -2 all but one, and so on."""
    if n_jobs is not None and not operator.index(n_jobs):
        raise ValueError("n_jobs must not be 0: use None, 1 or more, or -1 for all.")
    if n_jobs is None:
        return min(get_thread_limit(), count_cores())
    if n_jobs < 0:
        return max(1, min(get_thread_limit(), count_cores()) + 1 + n_jobs)
    # Threads in excess of the cores only spin, and enough of them abort OpenMP.
    return min(n_jobs, max(16, 4 * count_cores()))


def prepare_fork():
    # A child process would wait forever for pool threads that only its parent has.
    pause_thread_pool()


os.register_at_fork(before=prepare_fork)


cdef TaskTrace active_trace = None


@cython.final
cdef class TaskTrace:
    """A context manager for benchmarks. Executors that are created within it divide
    their work for `thread_count` threads, but run it serially and time each task."""

    def __cinit__(self, int thread_count, int64_t capacity):
        self.thread_count, self.capacity, self.arena = thread_count, capacity, Arena()
        self.records = <TaskRecord*>self.arena.allocate(capacity, sizeof(TaskRecord))

    def __enter__(self):
        global active_trace
        active_trace = self
        return self

    def __exit__(self, *_):
        global active_trace
        active_trace = None

    def list_tasks(self):
        """Return (index in its region, schedule, duration_ns) for each task."""
        if self.count > self.capacity:
            raise ValueError(f"{self.count} tasks exceed capacity={self.capacity}.")
        cdef TaskRecord record
        names = {DYNAMIC: "dynamic", STATIC: "static", CONTIGUOUS: "contiguous"}
        return [
            (record.index, names[record.schedule], record.duration_ns)
            for record in self.records[:self.count]
        ]


cdef void record_region(TaskTrace trace, const ParallelRegion* region) noexcept nogil:
    cdef int64_t index
    cdef double end_ns, start_ns = get_monotonic_time_ns()
    for index in range(region.task_count):
        region.task(region.context, index, 0)
        end_ns = get_monotonic_time_ns()
        if trace.count < trace.capacity:
            trace.records[trace.count] = TaskRecord(
                index, region.schedule, end_ns - start_ns
            )
        trace.count += 1
        start_ns = end_ns


@cython.final
cdef class ParallelExecutor:
    """Schedules the tasks of one fit or prediction, of estimated cost `cost_ns`."""

    def __cinit__(self, n_jobs, double cost_ns):
        self.thread_count, self.trace = 1, active_trace
        if cost_ns >= MIN_EXECUTOR_COST_NS:
            self.thread_count = (
                get_thread_count(n_jobs) if self.trace is None
                else self.trace.thread_count
            )
        self.last_signal_check_ns = get_monotonic_time_ns()

    cdef int run_tasks(
        self, Task task, void* context, int64_t task_count, double cost_ns,
        Schedule schedule, int calling_thread=0,
    ) except -1 nogil:
        """Call `task` for each index below `task_count`. `cost_ns` estimates their
        total. A call from within a task runs serially, on its `calling_thread`."""
        return 0 if self.try_run_tasks(
            task, context, task_count, cost_ns, schedule, calling_thread
        ) else -1

    cdef bint try_run_tasks(
        self, Task task, void* context, int64_t task_count, double cost_ns,
        Schedule schedule, int calling_thread,
    ) noexcept nogil:
        """As `run_tasks`, but return False if interrupted. The exception then stays
        pending, and the next `run_tasks` or `check_interrupt` raises it."""
        cdef int64_t index
        if self.is_running:
            for index in range(task_count):
                task(context, index, calling_thread)
            return True
        if self.has_pending_exception:
            return False

        cdef ParallelRegion region = ParallelRegion(
            <void*>self, task, context, task_count, schedule,
            cost_ns > MIN_INTERRUPTIBLE_COST_NS, 0, 0, 0, 0,
        )
        cdef bint is_parallel = task_count > 1 and self.can_run_parallel(cost_ns)
        self.is_running = True
        if not (is_parallel and try_run_parallel(self, &region, cost_ns)):
            for index in range(task_count):
                task(context, index, 0)
                if region.is_long and self.is_interrupted(0):
                    break
        self.is_running = False
        return not self.has_pending_exception

    cdef bint can_run_parallel(self, double cost_ns) noexcept nogil:
        """If False, tasks of that cost will run on the calling thread."""
        return (
            self.thread_count > 1 and not self.is_running
            and cost_ns >= MIN_PARALLEL_COST_NS
        )

    cdef int count_parts(self, double cost_ns) noexcept nogil:
        """Return how many equal tasks to divide work of that cost into."""
        return self.thread_count if self.can_run_parallel(cost_ns) else 1

    cdef bint is_interrupted(self, int thread) noexcept nogil:
        """Whether a signal handler has raised. Long tasks should call this often."""
        if thread == 0 and not self.has_pending_exception:
            if (
                get_monotonic_time_ns() - self.last_signal_check_ns
                > SIGNAL_CHECK_INTERVAL_NS
            ):
                exchange_atomically(&self.has_pending_exception, run_signal_handlers())
                self.last_signal_check_ns = get_monotonic_time_ns()
        return load_relaxed(&self.has_pending_exception)

    cdef int check_interrupt(self) except -1 nogil:
        return -1 if self.is_interrupted(0) else 0


cdef int run_signal_handlers() noexcept with gil:
    return check_signals()


cdef bint try_run_parallel(
    ParallelExecutor executor, ParallelRegion* region, double cost_ns
) noexcept nogil:
    """Return False, without running any task, if serial execution is faster."""
    cdef int thread, thread_count = executor.thread_count
    if executor.trace is not None:
        record_region(executor.trace, region)
        return True
    cdef double start_ns = get_monotonic_time_ns()
    if start_ns < serial_deadline_ns and cost_ns < ALWAYS_PARALLEL_COST_NS:
        return False
    if not can_start_threads(thread_count):
        return False
    if HAS_OPENMP:
        for thread in prange(thread_count, num_threads=thread_count, schedule="static"):
            run_worker_loop(region, thread)
    else:
        run_on_new_threads(thread_count, run_worker_loop, region)
    cdef double busy_ns = region.end_ns - region.start_ns
    # The estimate caps the saving, as `busy_ns` includes time spent preempted.
    update_backoff(
        min(busy_ns * (min(thread_count, region.task_count) - 1), cost_ns),
        get_monotonic_time_ns() - start_ns - busy_ns,
    )
    return True


cdef void update_backoff(double saved_ns, double stalled_ns) noexcept nogil:
    """OpenMP's barriers spin, so one preempted thread stalls the others. Once stalls
    have cost more than parallelism has saved, run serially for an exponentially growing
    period. Results do not depend on the number of threads."""
    global net_saved_ns, backoff_ns, serial_deadline_ns
    net_saved_ns += saved_ns - stalled_ns
    if net_saved_ns >= MAX_SAVED_NS:
        net_saved_ns, backoff_ns = MAX_SAVED_NS, 0
    elif net_saved_ns < -MAX_STALL_NS:
        backoff_ns = min(2 * backoff_ns - 4 * net_saved_ns, MAX_BACKOFF_NS)
        net_saved_ns, serial_deadline_ns = 0, get_monotonic_time_ns() + backoff_ns


cdef void run_worker_loop(void* context, int thread) noexcept nogil:
    cdef ParallelRegion* region = <ParallelRegion*>context
    cdef bint is_static = region.schedule != DYNAMIC
    cdef int64_t thread_count = (<ParallelExecutor>region.executor).thread_count
    cdef int64_t index = thread, end = region.task_count, step = thread_count
    cdef int32_t finished_count = 0
    if region.schedule == DYNAMIC:
        index = claim_next_task(region)
    elif region.schedule == CONTIGUOUS:
        index, step = get_part_start(region.task_count, thread_count, thread), 1
        end = get_part_start(region.task_count, thread_count, thread + 1)
    if thread == 0:
        region.start_ns = get_monotonic_time_ns()
    while index < end:
        # Reading the clock costs as much as a short task.
        if is_region_interrupted(region, thread if region.is_long else -1):
            break
        region.task(region.context, index, thread)
        finished_count += 1
        index = index + step if is_static else claim_next_task(region)
    if not is_static:
        fetch_add_relaxed(&region.finished_count, finished_count)
    if thread != 0:
        return
    region.end_ns = get_monotonic_time_ns()
    # Only thread 0 handles signals, so it waits for long tasks here, and not at
    # OpenMP's barrier.
    while not is_static and load_relaxed(&region.finished_count) < region.task_count:
        if is_region_interrupted(region, 0):
            return
        if get_monotonic_time_ns() - region.end_ns > MAX_STALL_NS:
            usleep(50)


cdef inline int64_t claim_next_task(ParallelRegion* region) noexcept nogil:
    return fetch_add_relaxed(&region.started_count, 1)


cdef inline bint is_region_interrupted(
    const ParallelRegion* region, int thread
) noexcept nogil:
    return (<ParallelExecutor>region.executor).is_interrupted(thread)
