/* The threads that share out a context's copies in host memory. */
#include "lib/move/crew.h"

#include "lib/base/number.h"

#include <unistd.h>

void ash_crew_init(ash_crew *crew)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    *crew = (ash_crew){.lock = PTHREAD_MUTEX_INITIALIZER,
                       .posted = PTHREAD_COND_INITIALIZER,
                       .finished = PTHREAD_COND_INITIALIZER,
                       .size = (int)ASH_MAX(ASH_MIN(cores, ASH_MAX_COPYING_THREADS), 1)};
}

void ash_crew_free(ash_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->leaving = true;
    pthread_cond_broadcast(&crew->posted);
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < crew->thread_count; i++)
        pthread_join(crew->threads[i], NULL);
    pthread_cond_destroy(&crew->finished);
    pthread_cond_destroy(&crew->posted);
    pthread_mutex_destroy(&crew->lock);
}

static ash_task **link_to(ash_crew *crew, const ash_task *task)
{
    ash_task **link = &crew->tasks;
    while (*link != task)
        link = &(*link)->next;
    return link;
}

/* Called with the lock, which it lets go of meanwhile. */
static void do_piece(ash_crew *crew, ash_task *task)
{
    uint64_t piece = task->taken++;
    if (task->taken == task->count)
        *link_to(crew, task) = task->next;
    pthread_mutex_unlock(&crew->lock);
    task->work(task, piece);
    pthread_mutex_lock(&crew->lock);
    if (++task->done == task->count)
        pthread_cond_broadcast(&crew->finished);
}

static void *serve(void *user)
{
    ash_crew *crew = user;
    pthread_mutex_lock(&crew->lock);
    while (!crew->leaving)
        if (crew->tasks)
            do_piece(crew, crew->tasks);
        else
            pthread_cond_wait(&crew->posted, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

void ash_crew_start(ash_crew *crew, ash_task *task)
{
    task->taken = task->done = task->count == 1;
    task->next = NULL;
    if (task->count == 1) {
        task->work(task, 0);
        return;
    }
    pthread_mutex_lock(&crew->lock);
    /* A thread that cannot start is no failure: whoever waits does its share. */
    while (crew->thread_count < crew->size - 1 &&
           pthread_create(&crew->threads[crew->thread_count], NULL, serve, crew) == 0)
        crew->thread_count++;
    *link_to(crew, NULL) = task;
    pthread_cond_broadcast(&crew->posted);
    pthread_mutex_unlock(&crew->lock);
}

void ash_crew_wait(ash_crew *crew, ash_task *task)
{
    pthread_mutex_lock(&crew->lock);
    while (task->taken < task->count)
        do_piece(crew, task);
    while (task->done < task->count)
        pthread_cond_wait(&crew->finished, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
