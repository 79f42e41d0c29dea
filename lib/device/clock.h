/* Time, sleep and threads. */
#ifndef ASH_DEVICE_CLOCK_H
#define ASH_DEVICE_CLOCK_H

#include "lib/base/error.h"

#include <math.h>
#include <pthread.h>

#define ASH_NEVER HUGE_VAL

/* A clock that never steps. */
double ash_now_s(void);

/* How long to sleep between polls, having polled since `start_s`: a little longer each time. */
double ash_pause_s(double start_s);

void ash_sleep_s(double seconds);

/* A condition whose deadlines are those of ash_now_s(), or ASH_NEVER. */
void ash_condition_init(pthread_cond_t *condition);
void ash_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline_s);

ashlar_status ash_thread_start(pthread_t *thread, void *(*body)(void *user), void *user);

#endif
