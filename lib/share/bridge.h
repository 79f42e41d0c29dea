/* The bridge between libashlar and libashlar-gl: what that needs of an array's storage, as a table
 * of calls behind one private symbol. Its arrays have one shard of one segment. */
#ifndef ASH_SHARE_BRIDGE_H
#define ASH_SHARE_BRIDGE_H

#include <ashlar.h>

typedef struct ash_storage_size {
    uint64_t bytes;
    bool has_background; /* which must outlast a write of every cell */
} ash_storage_size;

typedef struct ash_gl_calls {
    /* ash_params_read() and ash_params_write() */
    ashlar_status (*read_params)(void *ours, size_t bytes, const void *theirs, const char *what);
    ashlar_status (*write_params)(void *theirs, const void *ours, size_t bytes, const char *what);
    ashlar_status (*opencl)(int code, const char *call);
    /* The storage of an array that is not split. */
    ashlar_status (*measure)(ashlar_context *context, const ashlar_array_params *params,
                             ash_storage_size *size);
    /* These two use mappings if they are told to. */
    ashlar_status (*hand_over)(ashlar_array *array, bool maps, ashlar_access access,
                               const ashlar_async *async);
    ashlar_status (*take_back)(ashlar_array *array, bool maps, const ashlar_async *async);
    bool (*is_handed_over)(ashlar_array *array);
    void *(*address)(ashlar_array *array); /* of the storage, once it is mapped */
    /* Waits until nothing uses the memory that an array wraps. If anything but this handle holds
     * the array, its cells move to its pool's own memory. */
    ashlar_status (*vacate)(ashlar_array *array);
} ash_gl_calls;

/* Fails unless `version` is the library's own, since the bridge may change in any release. */
ASHLAR_API ashlar_status ashlar_private_gl_calls(const char *version, const ash_gl_calls **calls);

#endif
