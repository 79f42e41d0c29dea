/* Time, sleep and threads. */
#include "lib/device/clock.h"

#include <time.h>

#define MIN_PAUSE_S 10e-6
#define MAX_PAUSE_S 800e-6
#define FAR_FUTURE_S 2e9 /* still fits a 32-bit time_t */

static struct timespec to_timespec(double seconds)
{
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 999999999.0)};
}

double ash_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double ash_pause_s(double start_s)
{
    return fmin(MIN_PAUSE_S + (ash_now_s() - start_s) / 8, MAX_PAUSE_S);
}

void ash_sleep_s(double seconds)
{
    struct timespec span = to_timespec(seconds);
    nanosleep(&span, NULL);
}

void ash_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void ash_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline_s)
{
    if (deadline_s >= FAR_FUTURE_S) {
        pthread_cond_wait(condition, lock);
        return;
    }
    struct timespec deadline = to_timespec(deadline_s);
    pthread_cond_timedwait(condition, lock, &deadline);
}

ashlar_status ash_thread_start(pthread_t *thread, void *(*body)(void *user), void *user)
{
    int code = pthread_create(thread, NULL, body, user);
    if (code != 0)
        return ASH_FAIL(ASHLAR_ERROR_MEMORY, "no room for another thread (error %d)", code);
    return ASHLAR_OK;
}
