/* The bridge between libashlar and libashlar-mpi.
 *
 * All that a team of processes does with arrays is in this folder, which has the library's insides
 * at hand and knows nothing of MPI. lib/mpi gives it a link to the other ranks, and gets a table of
 * calls through the one private symbol that libashlar exports.
 */
#ifndef ASH_TEAM_BRIDGE_H
#define ASH_TEAM_BRIDGE_H

#include <ashlar.h>

typedef struct ash_team ash_team;

/* Bytes that lie in a file as a box of items, and in memory with no gaps. Zeros are none. */
typedef struct ash_file_box {
    uint64_t offset_bytes;
    size_t item_bytes;
    int rank;
    int64_t extent[ASHLAR_MAX_RANK]; /* slowest first; all together under 2^31 bytes */
    int64_t pitch_bytes[ASHLAR_MAX_RANK];
} ash_file_box;

/* All but `post`, `wait` and `factor` are collective. Every size is under 2^31. */
typedef struct ash_link {
    ashlar_status (*maximum)(ash_team *team, uint64_t *values, int count);
    ashlar_status (*sum)(ash_team *team, int64_t *values, int count);
    ashlar_status (*broadcast)(ash_team *team, void *data, size_t bytes, int root);
    ashlar_status (*gather_all)(ash_team *team, const void *own, size_t bytes, void *all);
    /* Starts a message; with no `request`, waits for it too. A pair's arrive in order. */
    ashlar_status (*post)(ash_team *team, bool sends, int peer, void *data, size_t bytes,
                          void *request);
    ashlar_status (*wait)(void *requests, size_t count);
    size_t request_bytes;
    /* Sets `parts` to balanced factors of `count`, largest first. */
    void (*factor)(int count, int axes, int *parts);
    /* A team has one file open at most. */
    ashlar_status (*open)(ash_team *team, const char *path, bool writes);
    ashlar_status (*move)(ash_team *team, const ash_file_box *box, void *data);
    ashlar_status (*close)(ash_team *team);
} ash_link;

#define ASH_MAX_NEIGHBOURS 128
#define ASH_KEPT_NEIGHBOURHOODS 16

/* The ranks that one kind of launch concerns here, this one too, in rising order. */
typedef struct ash_neighbourhood {
    uint64_t digest;
    int count;
    int ranks[ASH_MAX_NEIGHBOURS];
} ash_neighbourhood;

struct ash_team {
    const ash_link *link;
    int rank;
    int size;
    int node_rank;
    int grid_rank; /* 0 unless the ranks have a Cartesian topology */
    int grid[ASHLAR_MAX_RANK];
    ashlar_context *context;
    uint64_t arrays_made;
    /* Of recent launches, so that one that repeats takes no longer as the team grows. */
    ash_neighbourhood kept[ASH_KEPT_NEIGHBOURHOODS];
    uint64_t kept_count; /* ever */
};

/* As in ashlar/mpi.h. `start` makes the context, unless `status` is a failure to share. */
typedef struct ash_team_calls {
    ashlar_status (*start)(ash_team *team, const ashlar_context_params *params,
                           ashlar_status status);
    ashlar_status (*agree)(ash_team *team, ashlar_status status);
    ashlar_status (*create)(ash_team *team, const ashlar_array_params *params,
                            ashlar_array **array);
    ashlar_status (*owned)(ash_team *team, ashlar_array *array, int rank, ashlar_box *box);
    ashlar_status (*launch)(ash_team *team, ashlar_kernel *kernel,
                            const ashlar_launch_params *params);
    ashlar_status (*query)(ash_team *team, ashlar_query *query,
                           const ashlar_query_run_params *params, ashlar_array **result);
    ashlar_status (*copy)(ash_team *team, ashlar_array *to, ashlar_array *from);
    ashlar_status (*deal)(ash_team *team, ashlar_array *array, void *host, int root, bool gathers);
    ashlar_status (*load)(ash_team *team, const char *path, const ashlar_array_params *array_params,
                          const ashlar_file_params *params, ashlar_array **array);
    ashlar_status (*read)(ash_team *team, ashlar_array *array, const char *path,
                          const ashlar_file_params *params);
    ashlar_status (*save)(ash_team *team, ashlar_array *array, const char *path,
                          const ashlar_file_params *params);
} ash_team_calls;

/* Fails unless `version` is the library's own, since the bridge may change in any release. */
ASHLAR_API ashlar_status ashlar_private_team_calls(const char *version,
                                                   const ash_team_calls **calls);

#endif
