/* Stands in for the allocator through the linker's --wrap, which leaves the driver's calls alone.
 */
#include "tests/faults/heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#define MAX_LIVE 65536

static pthread_mutex_t live_lock = PTHREAD_MUTEX_INITIALIZER;
static void *live[MAX_LIVE];
static size_t live_count;
static atomic_long countdown;
static const char *_Atomic failed_call;

void heap_fail(long nth)
{
    failed_call = NULL;
    countdown = nth;
}

const char *heap_failed_call(void)
{
    return failed_call;
}

size_t heap_live_count(void)
{
    pthread_mutex_lock(&live_lock);
    size_t count = live_count;
    pthread_mutex_unlock(&live_lock);
    return count;
}

static bool is_due(const char *call)
{
    if (atomic_fetch_sub(&countdown, 1) != 1)
        return false;
    failed_call = call;
    errno = ENOMEM;
    return true;
}

static void *remember(void *memory)
{
    pthread_mutex_lock(&live_lock);
    if (live_count == MAX_LIVE)
        abort();
    if (memory)
        live[live_count++] = memory;
    pthread_mutex_unlock(&live_lock);
    return memory;
}

/* What libc allocates by itself, as for realpath(), is freed here without being known. */
static void forget(const void *memory)
{
    pthread_mutex_lock(&live_lock);
    for (size_t i = live_count; i-- > 0;)
        if (live[i] == memory) {
            live[i] = live[--live_count];
            break;
        }
    pthread_mutex_unlock(&live_lock);
}

#define WRAP(type, name, parameters) \
    type __real_##name parameters; \
    __attribute__((visibility("default"))) type __wrap_##name parameters; \
    type __wrap_##name parameters

#define ALLOCATOR(name, parameters, arguments) \
    WRAP(void *, name, parameters) \
    { \
        return is_due(#name) ? NULL : remember(__real_##name arguments); \
    }

ALLOCATOR(malloc, (size_t bytes), (bytes))
ALLOCATOR(calloc, (size_t count, size_t bytes), (count, bytes))
ALLOCATOR(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
ALLOCATOR(strdup, (const char *text), (text))
ALLOCATOR(strndup, (const char *text, size_t bytes), (text, bytes))

WRAP(void *, realloc, (void *memory, size_t bytes))
{
    if (is_due("realloc"))
        return NULL;
    forget(memory);
    return remember(__real_realloc(memory, bytes));
}

WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t bytes))
{
    int error = is_due("posix_memalign") ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
    if (!error)
        remember(*memory);
    return error;
}

WRAP(void, free, (void *memory))
{
    forget(memory);
    __real_free(memory);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*start)(void *), void *user))
{
    return is_due("pthread_create") ? EAGAIN
                                    : __real_pthread_create(thread, attributes, start, user);
}
