/* The threads that share out a context's copies in host memory. */
#include "lib/move/copy_threads.h"

#include "lib/base/number.h"

#include <unistd.h>

void ash_copy_threads_init(ash_copy_threads *copy_threads)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    *copy_threads =
        (ash_copy_threads){.lock = PTHREAD_MUTEX_INITIALIZER,
                           .posted = PTHREAD_COND_INITIALIZER,
                           .finished = PTHREAD_COND_INITIALIZER,
                           .size = (int)ASH_MAX(ASH_MIN(cores, ASH_MAX_COPYING_THREADS), 1)};
    TAILQ_INIT(&copy_threads->tasks);
}

void ash_copy_threads_free(ash_copy_threads *copy_threads)
{
    pthread_mutex_lock(&copy_threads->lock);
    copy_threads->leaving = true;
    pthread_cond_broadcast(&copy_threads->posted);
    pthread_mutex_unlock(&copy_threads->lock);
    for (int i = 0; i < copy_threads->thread_count; i++)
        pthread_join(copy_threads->threads[i], NULL);
    pthread_cond_destroy(&copy_threads->finished);
    pthread_cond_destroy(&copy_threads->posted);
    pthread_mutex_destroy(&copy_threads->lock);
}

/* Called with the lock, which it lets go of meanwhile. */
static void do_piece(ash_copy_threads *copy_threads, ash_copy_task *task)
{
    uint64_t piece = task->taken++;
    if (task->taken == task->count)
        TAILQ_REMOVE(&copy_threads->tasks, task, link);
    pthread_mutex_unlock(&copy_threads->lock);
    task->work(task, piece);
    pthread_mutex_lock(&copy_threads->lock);
    if (++task->done == task->count)
        pthread_cond_broadcast(&copy_threads->finished);
}

static void *serve(void *user)
{
    ash_copy_threads *copy_threads = user;
    pthread_mutex_lock(&copy_threads->lock);
    while (!copy_threads->leaving)
        if (!TAILQ_EMPTY(&copy_threads->tasks))
            do_piece(copy_threads, TAILQ_FIRST(&copy_threads->tasks));
        else
            pthread_cond_wait(&copy_threads->posted, &copy_threads->lock);
    pthread_mutex_unlock(&copy_threads->lock);
    return NULL;
}

void ash_copy_threads_start(ash_copy_threads *copy_threads, ash_copy_task *task)
{
    task->taken = task->done = task->count == 1;
    if (task->count == 1) {
        task->work(task, 0);
        return;
    }
    pthread_mutex_lock(&copy_threads->lock);
    /* A thread that cannot start is no failure: whoever waits does its share. */
    while (copy_threads->thread_count < copy_threads->size - 1 &&
           pthread_create(&copy_threads->threads[copy_threads->thread_count], NULL, serve,
                          copy_threads) == 0)
        copy_threads->thread_count++;
    TAILQ_INSERT_TAIL(&copy_threads->tasks, task, link);
    pthread_cond_broadcast(&copy_threads->posted);
    pthread_mutex_unlock(&copy_threads->lock);
}

void ash_copy_threads_wait(ash_copy_threads *copy_threads, ash_copy_task *task)
{
    pthread_mutex_lock(&copy_threads->lock);
    while (task->taken < task->count)
        do_piece(copy_threads, task);
    while (task->done < task->count)
        pthread_cond_wait(&copy_threads->finished, &copy_threads->lock);
    pthread_mutex_unlock(&copy_threads->lock);
}
