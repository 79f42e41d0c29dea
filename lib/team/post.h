/* The post: boxes of cells that travel between ranks within one job, through pinned memory.
 *
 * Every rank works out what every rank needs, so no request travels. Both ends of a pair list
 * their parcels in one order, which is what matches the messages.
 */
#ifndef ASH_TEAM_POST_H
#define ASH_TEAM_POST_H

#include "lib/team/team.h"

/* It starts as zeros but for the team. */
typedef struct ash_post {
    ash_team *team;
    struct ash_parcel *first;
    struct ash_parcel *last;
    char *requests;
    size_t posted;
    bool started; /* the ranks have agreed to go on */
    bool arrived;
    ash_error error; /* the first failure since then */
} ash_post;

/* Notes that `user`, a rank, reads or writes a box of a part. It is called alike on all ranks. */
ashlar_status ash_post_add(ash_post *post, const ash_part *part, const ashlar_box *box, int user,
                           bool writes);

/* Allocates what is left, so that only a device or the link can fail later. */
ashlar_status ash_post_prepare(ash_post *post);

/* Once the ranks have agreed: starts to receive what is read here, and to pack for the others. */
ashlar_status ash_post_start(ash_post *post, ash_run *run);

/* Sends what was packed, and waits for all messages. Later calls do nothing. */
ashlar_status ash_post_arrive(ash_post *post);

/* At any stage: passes the messages that are due, stores what others wrote, and frees the post. */
ashlar_status ash_post_finish(ash_post *post, ash_run *run, ashlar_status status);

#endif
