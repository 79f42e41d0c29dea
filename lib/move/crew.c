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

static ash_chore **link_to(ash_crew *crew, const ash_chore *chore)
{
    ash_chore **link = &crew->chores;
    while (*link != chore)
        link = &(*link)->next;
    return link;
}

/* Called with the lock, which it lets go of meanwhile. */
static void do_piece(ash_crew *crew, ash_chore *chore)
{
    uint64_t piece = chore->taken++;
    if (chore->taken == chore->count)
        *link_to(crew, chore) = chore->next;
    pthread_mutex_unlock(&crew->lock);
    chore->work(chore, piece);
    pthread_mutex_lock(&crew->lock);
    if (++chore->done == chore->count)
        pthread_cond_broadcast(&crew->finished);
}

static void *serve(void *user)
{
    ash_crew *crew = user;
    pthread_mutex_lock(&crew->lock);
    while (!crew->leaving)
        if (crew->chores)
            do_piece(crew, crew->chores);
        else
            pthread_cond_wait(&crew->posted, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

void ash_crew_start(ash_crew *crew, ash_chore *chore)
{
    chore->taken = chore->done = chore->count == 1;
    chore->next = NULL;
    if (chore->count == 1) {
        chore->work(chore, 0);
        return;
    }
    pthread_mutex_lock(&crew->lock);
    /* A thread that cannot start is no failure: whoever waits does its share. */
    while (crew->thread_count < crew->size - 1 &&
           pthread_create(&crew->threads[crew->thread_count], NULL, serve, crew) == 0)
        crew->thread_count++;
    *link_to(crew, NULL) = chore;
    pthread_cond_broadcast(&crew->posted);
    pthread_mutex_unlock(&crew->lock);
}

void ash_crew_wait(ash_crew *crew, ash_chore *chore)
{
    pthread_mutex_lock(&crew->lock);
    while (chore->taken < chore->count)
        do_piece(crew, chore);
    while (chore->done < chore->count)
        pthread_cond_wait(&crew->finished, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
