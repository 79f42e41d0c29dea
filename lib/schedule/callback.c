/* The thread that polls callbacks and calls them. Drivers' own callbacks are unordered, may not
 * block, and on some drivers never come after a failure. */
#include "lib/schedule/callback.h"

#include "lib/device/clock.h"

#include <stdlib.h>

TAILQ_HEAD(callback_list, ash_callback);

struct ash_callbacks {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    struct callback_list added;  /* oldest first */
    struct callback_list polled; /* the polling thread's alone */
};

void ash_when_done(ashlar_context *context, ash_callback *callback)
{
    ash_callbacks *callbacks = context->callbacks;
    pthread_mutex_lock(&callbacks->lock);
    TAILQ_INSERT_TAIL(&callbacks->added, callback, link);
    pthread_cond_signal(&callbacks->changed);
    pthread_mutex_unlock(&callbacks->lock);
}

/* Calls those of the polled that are ready, from `callback` on. Returns whether any was. */
static bool call_from(ash_callbacks *callbacks, ash_callback *callback)
{
    bool called = false;
    for (ash_callback *next = NULL; callback; callback = next) {
        next = TAILQ_NEXT(callback, link);
        if (callback->ready(callback)) {
            TAILQ_REMOVE(&callbacks->polled, callback, link);
            callback->call(callback);
            called = true;
        }
    }
    return called;
}

static bool call_ready(ash_callbacks *callbacks)
{
    bool called = call_from(callbacks, TAILQ_FIRST(&callbacks->polled));
    pthread_mutex_lock(&callbacks->lock);
    ash_callback *added = TAILQ_FIRST(&callbacks->added);
    TAILQ_CONCAT(&callbacks->polled, &callbacks->added, link);
    pthread_mutex_unlock(&callbacks->lock);
    return call_from(callbacks, added) || called;
}

static void *serve(void *user)
{
    ash_callbacks *callbacks = user;
    double busy_s = ash_now_s();
    for (bool stopping = false;;) {
        if (call_ready(callbacks)) {
            busy_s = ash_now_s();
            continue;
        }
        if (stopping)
            return NULL;
        pthread_mutex_lock(&callbacks->lock);
        if (TAILQ_EMPTY(&callbacks->added) && !callbacks->stopping)
            ash_condition_wait(&callbacks->changed, &callbacks->lock,
                               TAILQ_EMPTY(&callbacks->polled) ? ASH_NEVER
                                                               : ash_now_s() + ash_pause_s(busy_s));
        if (!TAILQ_EMPTY(&callbacks->added))
            busy_s = ash_now_s();
        stopping = callbacks->stopping;
        pthread_mutex_unlock(&callbacks->lock);
    }
}

ashlar_status ash_callbacks_start(ash_callbacks **callbacks)
{
    ash_callbacks *made = calloc(1, sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    pthread_mutex_init(&made->lock, NULL);
    ash_condition_init(&made->changed);
    TAILQ_INIT(&made->added);
    TAILQ_INIT(&made->polled);
    ashlar_status status = ash_thread_start(&made->thread, serve, made);
    if (status == ASHLAR_OK)
        *callbacks = made;
    else
        ash_callbacks_destroy(made);
    return status;
}

void ash_callbacks_stop(ash_callbacks *callbacks)
{
    pthread_mutex_lock(&callbacks->lock);
    callbacks->stopping = true;
    pthread_cond_signal(&callbacks->changed);
    pthread_mutex_unlock(&callbacks->lock);
    pthread_join(callbacks->thread, NULL);
}

void ash_callbacks_drain(ash_callbacks *callbacks)
{
    double start_s = ash_now_s();
    while (!TAILQ_EMPTY(&callbacks->added) || !TAILQ_EMPTY(&callbacks->polled))
        if (!call_ready(callbacks))
            ash_sleep_s(ash_pause_s(start_s));
}

void ash_callbacks_destroy(ash_callbacks *callbacks)
{
    pthread_cond_destroy(&callbacks->changed);
    pthread_mutex_destroy(&callbacks->lock);
    free(callbacks);
}
