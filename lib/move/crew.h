/* The threads that share out a context's copies in host memory. Any thread may give them work. */
#ifndef ASH_MOVE_CREW_H
#define ASH_MOVE_CREW_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define ASH_MAX_COPYING_THREADS 16

/* Pieces of work that cannot fail. All zeros is a chore that is done. */
typedef struct ash_chore {
    void (*work)(const struct ash_chore *chore, uint64_t piece);
    uint64_t count;
    uint64_t taken;
    uint64_t done;
    struct ash_chore *next;
} ash_chore;

typedef struct ash_crew {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    pthread_cond_t finished;
    ash_chore *chores; /* those with pieces left to take, oldest first */
    bool leaving;
    int size; /* with the thread that waits, which works too */
    int thread_count;
    pthread_t threads[ASH_MAX_COPYING_THREADS];
} ash_crew;

/* Threads start with the first chore that has use for them. */
void ash_crew_init(ash_crew *crew);
void ash_crew_free(ash_crew *crew);

/* Takes a chore whose `work` and `count` are set. One of a single piece is done at once. */
void ash_crew_start(ash_crew *crew, ash_chore *chore);

void ash_crew_wait(ash_crew *crew, ash_chore *chore);

#endif
