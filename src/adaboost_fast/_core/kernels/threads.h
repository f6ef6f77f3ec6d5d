/* POSIX threads, for what OpenMP cannot do: fail safely, or be absent from the build. */
#ifndef ADABOOST_FAST_THREADS_H
#define ADABOOST_FAST_THREADS_H

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

typedef void (*ThreadBody)(void *context, int thread);

typedef struct {
    pthread_t handle;
    ThreadBody body;
    void *context;
    int index;
} ThreadCall;

static void *call_thread_body(void *argument)
{
    const ThreadCall *call = argument;
    call->body(call->context, call->index);
    return NULL;
}

/* Calls `body` for each index below `count`: 0 on this thread, and the others on new
 * threads if those can be created. Returns whether they all could. */
static inline int run_on_new_threads(int count, ThreadBody body, void *context)
{
    ThreadCall calls[count];
    int started_count = 1;
    for (; started_count < count; started_count++) {
        ThreadCall *call = calls + started_count;
        *call = (ThreadCall){.body = body, .context = context, .index = started_count};
        if (pthread_create(&call->handle, NULL, call_thread_body, call))
            break;
    }
    body(context, 0);
    for (int index = started_count; index < count; index++)
        body(context, index);
    for (int index = 1; index < started_count; index++)
        pthread_join(calls[index].handle, NULL);
    return started_count == count;
}

#ifdef _OPENMP
#include <omp.h>
#define HAS_OPENMP 1

/* OpenMP keeps one pool per calling thread, as large as that thread's last region. */
static _Thread_local int pool_size = 1;

static void do_nothing(void *context, int thread) {}

/* libgomp exits the process if it cannot create a thread, so try that first. */
static inline int can_start_threads(int count)
{
    if (count > pool_size && !run_on_new_threads(count, do_nothing, NULL))
        return 0;
    pool_size = count;
    return 1;
}

static inline void pause_thread_pool(void)
{
    omp_pause_resource_all(omp_pause_soft);
    pool_size = 1;
}

#define get_thread_limit() omp_get_max_threads()
#else
#define HAS_OPENMP 0
#define can_start_threads(count) 1
#define pause_thread_pool() (void)0

/* joblib and Dask set this variable in their workers. */
static inline int get_thread_limit(void)
{
    const char *limit = getenv("OMP_NUM_THREADS");
    return limit && atoi(limit) > 0 ? atoi(limit) : INT_MAX;
}
#endif

#endif
