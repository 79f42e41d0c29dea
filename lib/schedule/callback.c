/* The thread that polls callbacks and calls them. Drivers' own callbacks are unordered, may not
 * block, and on some drivers never come after a failure. */
#include "lib/schedule/callback.h"

#include "lib/device/clock.h"

#include <stdlib.h>

struct ash_callbacks {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    ash_callback *added; /* oldest first */
    ash_callback **added_end;
    ash_callback *polled; /* the polling thread's alone */
};

void ash_when_done(ashlar_context *context, ash_callback *callback)
{
    ash_callbacks *callbacks = context->callbacks;
    callback->next = NULL;
    pthread_mutex_lock(&callbacks->lock);
    *callbacks->added_end = callback;
    callbacks->added_end = &callback->next;
    pthread_cond_signal(&callbacks->changed);
    pthread_mutex_unlock(&callbacks->lock);
}

/* Calls those that are ready from `link` on, and returns the list's end. */
static ash_callback **call_from(ash_callback **link, bool *called)
{
    while (*link) {
        ash_callback *callback = *link;
        if (callback->ready(callback)) {
            *link = callback->next;
            callback->call(callback);
            *called = true;
        } else {
            link = &callback->next;
        }
    }
    return link;
}

/* Returns whether any was called. */
static bool call_ready(ash_callbacks *callbacks)
{
    bool called = false;
    ash_callback **end = call_from(&callbacks->polled, &called);
    pthread_mutex_lock(&callbacks->lock);
    *end = callbacks->added;
    callbacks->added = NULL;
    callbacks->added_end = &callbacks->added;
    pthread_mutex_unlock(&callbacks->lock);
    call_from(end, &called);
    return called;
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
        if (!callbacks->added && !callbacks->stopping)
            ash_condition_wait(&callbacks->changed, &callbacks->lock,
                               callbacks->polled ? ash_now_s() + ash_pause_s(busy_s) : ASH_NEVER);
        if (callbacks->added)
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
    made->added_end = &made->added;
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
    while (callbacks->added || callbacks->polled)
        if (!call_ready(callbacks))
            ash_sleep_s(ash_pause_s(start_s));
}

void ash_callbacks_destroy(ash_callbacks *callbacks)
{
    pthread_cond_destroy(&callbacks->changed);
    pthread_mutex_destroy(&callbacks->lock);
    free(callbacks);
}
