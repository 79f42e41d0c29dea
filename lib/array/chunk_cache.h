/* A bounded number of slots for chunks, which threads take one at a time. */
#ifndef ASH_ARRAY_CHUNK_CACHE_H
#define ASH_ARRAY_CHUNK_CACHE_H

#include <ashlar/base.h>

#include <pthread.h>

#define ASH_NO_CHUNK UINT64_MAX

/* Whoever has taken a slot may change `cells`, `loaded` and `unsaved_cells`. */
typedef struct ash_chunk_slot {
    char *cells;
    bool loaded;            /* `cells` has the chunk's */
    uint64_t unsaved_cells; /* written since it was last saved */
    uint64_t chunk;
    bool taken;
    struct ash_chunk_slot *next_in_bucket;
    struct ash_chunk_slot *older; /* a ring, through the cache's `ends` */
    struct ash_chunk_slot *newer;
} ash_chunk_slot;

typedef struct ash_chunk_cache {
    pthread_mutex_t lock;
    pthread_cond_t returned;
    size_t chunk_bytes;
    size_t slot_count;
    ash_chunk_slot *slots;
    ash_chunk_slot **buckets; /* as many as there are slots */
    ash_chunk_slot ends;
    /* Writes a taken slot's cells, and zeroes its `unsaved_cells`. */
    ashlar_status (*save)(void *user, ash_chunk_slot *slot);
    void *user;
} ash_chunk_cache;

/* For a cache whose `chunk_bytes`, `slot_count`, `save` and `user` are set. Free it also after a
 * failure. */
ashlar_status ash_chunk_cache_init(ash_chunk_cache *cache);

void ash_chunk_cache_free(ash_chunk_cache *cache);

/* Waits for a chunk's slot, or makes the oldest one its own, which is then not `loaded`. */
ashlar_status ash_chunk_cache_take(ash_chunk_cache *cache, uint64_t chunk, ash_chunk_slot **taken);

/* A slot that is `spent` is the next to be used for another chunk. */
void ash_chunk_cache_return(ash_chunk_cache *cache, ash_chunk_slot *slot, bool spent);

/* Saves one of the slots if need be, and frees its memory. */
ashlar_status ash_chunk_cache_empty(ash_chunk_cache *cache, size_t index);

#endif
