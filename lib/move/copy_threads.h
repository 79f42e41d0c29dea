/* The threads that share out a context's copies in host memory. Any thread may give them work. */
#ifndef ASH_MOVE_COPY_THREADS_H
#define ASH_MOVE_COPY_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

#define ASH_MAX_COPYING_THREADS 16

/* Pieces of work that cannot fail. All zeros is a task that is done. */
typedef struct ash_copy_task {
    void (*work)(const struct ash_copy_task *task, uint64_t piece);
    uint64_t count;
    uint64_t taken;
    uint64_t done;
    TAILQ_ENTRY(ash_copy_task) link;
} ash_copy_task;

typedef struct ash_copy_threads {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    pthread_cond_t finished;
    TAILQ_HEAD(, ash_copy_task) tasks; /* those with pieces left to take, oldest first */
    bool leaving;
    int size; /* with the thread that waits, which works too */
    int thread_count;
    pthread_t threads[ASH_MAX_COPYING_THREADS];
} ash_copy_threads;

/* Threads start with the first task that has use for them. */
void ash_copy_threads_init(ash_copy_threads *copy_threads);
void ash_copy_threads_free(ash_copy_threads *copy_threads);

/* Takes a task whose `work` and `count` are set. One of a single piece is done at once. */
void ash_copy_threads_start(ash_copy_threads *copy_threads, ash_copy_task *task);

void ash_copy_threads_wait(ash_copy_threads *copy_threads, ash_copy_task *task);

#endif
