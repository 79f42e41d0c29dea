/* The thread that polls notices and calls them. Drivers' own callbacks are unordered, may not
 * block, and on some drivers never come after a failure. */
#include "lib/device/notice.h"

#include "lib/device/clock.h"

#include <stdlib.h>

struct ash_notices {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    ash_notice *added; /* oldest first */
    ash_notice **added_end;
    ash_notice *polled; /* the polling thread's alone */
};

void ash_when_done(ashlar_context *context, ash_notice *notice)
{
    ash_notices *notices = context->notices;
    notice->next = NULL;
    pthread_mutex_lock(&notices->lock);
    *notices->added_end = notice;
    notices->added_end = &notice->next;
    pthread_cond_signal(&notices->changed);
    pthread_mutex_unlock(&notices->lock);
}

/* Calls those that are ready from `link` on, and returns the list's end. */
static ash_notice **call_from(ash_notice **link, bool *called)
{
    while (*link) {
        ash_notice *notice = *link;
        if (notice->ready(notice)) {
            *link = notice->next;
            notice->call(notice);
            *called = true;
        } else {
            link = &notice->next;
        }
    }
    return link;
}

/* Returns whether any was called. */
static bool call_ready(ash_notices *notices)
{
    bool called = false;
    ash_notice **end = call_from(&notices->polled, &called);
    pthread_mutex_lock(&notices->lock);
    *end = notices->added;
    notices->added = NULL;
    notices->added_end = &notices->added;
    pthread_mutex_unlock(&notices->lock);
    call_from(end, &called);
    return called;
}

static void *serve(void *user)
{
    ash_notices *notices = user;
    double busy_s = ash_now_s();
    for (bool stopping = false;;) {
        if (call_ready(notices)) {
            busy_s = ash_now_s();
            continue;
        }
        if (stopping)
            return NULL;
        pthread_mutex_lock(&notices->lock);
        if (!notices->added && !notices->stopping)
            ash_condition_wait(&notices->changed, &notices->lock,
                               notices->polled ? ash_now_s() + ash_pause_s(busy_s) : ASH_NEVER);
        if (notices->added)
            busy_s = ash_now_s();
        stopping = notices->stopping;
        pthread_mutex_unlock(&notices->lock);
    }
}

ashlar_status ash_notices_start(ash_notices **notices)
{
    ash_notices *made = calloc(1, sizeof *made);
    if (!made)
        return ASH_FAIL_MEMORY();
    pthread_mutex_init(&made->lock, NULL);
    ash_condition_init(&made->changed);
    made->added_end = &made->added;
    ashlar_status status = ash_thread_start(&made->thread, serve, made);
    if (status == ASHLAR_OK)
        *notices = made;
    else
        ash_notices_destroy(made);
    return status;
}

void ash_notices_stop(ash_notices *notices)
{
    pthread_mutex_lock(&notices->lock);
    notices->stopping = true;
    pthread_cond_signal(&notices->changed);
    pthread_mutex_unlock(&notices->lock);
    pthread_join(notices->thread, NULL);
}

void ash_notices_drain(ash_notices *notices)
{
    double start_s = ash_now_s();
    while (notices->added || notices->polled)
        if (!call_ready(notices))
            ash_sleep_s(ash_pause_s(start_s));
}

void ash_notices_destroy(ash_notices *notices)
{
    pthread_cond_destroy(&notices->changed);
    pthread_mutex_destroy(&notices->lock);
    free(notices);
}
