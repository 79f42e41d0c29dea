/* The post: boxes of cells that travel between ranks within one job, through pinned memory.
 *
 * Every rank works out what every rank needs, so no request travels. Both ends of a pair list
 * their parcels in one order, which is what matches the messages.
 */
#ifndef ASH_TEAM_POST_H
#define ASH_TEAM_POST_H

#include "lib/spread/binding.h"
#include "lib/team/team.h"

/* It starts as zeros but for the team. */
typedef struct ash_post {
    ash_team *team;
    const ash_neighbourhood *known; /* NULL if any rank may be concerned */
    struct ash_parcel *first;
    struct ash_parcel *last;
    char *requests;
    size_t posted;
    uint64_t pinned_bytes;
    bool started; /* the ranks have agreed to go on */
    bool arrived;
    ash_error error; /* the first failure since then */
} ash_post;

/* Steps `*place`, which starts at 0, through the ranks that may be concerned; -1 at the end. */
static inline int ash_post_next_rank(const ash_post *post, int *place)
{
    if (*place == (post->known ? post->known->count : post->team->size))
        return -1;
    return post->known ? post->known->ranks[(*place)++] : (*place)++;
}

/* Sets `known` if a post of this digest was kept. The digest covers all that it will be given. */
void ash_post_recall(ash_post *post, uint64_t digest);

/* Keeps the ranks that the parcels concern, unless they are too many. */
void ash_post_keep(const ash_post *post, uint64_t digest);

/* Notes that `user`, a rank, reads or writes a box of a part. It is called alike on all ranks. */
ashlar_status ash_post_add(ash_post *post, const ash_part *part, const ashlar_box *box, int user,
                           bool writes);

/* The same for a box of a binding whose writes are merged. The binding outlasts the post. */
ashlar_status ash_post_add_merged(ash_post *post, const ash_binding *binding, const ashlar_box *box,
                                  int user);

/* Allocates what is left, so that only a device or the link can fail later. */
ashlar_status ash_post_prepare(ash_post *post);

/* Once the ranks have agreed: starts to receive what is read here, and to pack for the others. */
ashlar_status ash_post_start(ash_post *post, ash_run *run);

/* Sends what was packed, and waits for all messages. Later calls do nothing. */
ashlar_status ash_post_arrive(ash_post *post);

/* At any stage: passes the messages that are due, stores what others wrote, and leaves the post as
 * it started. */
ashlar_status ash_post_finish(ash_post *post, ash_run *run, ashlar_status status);

#endif
