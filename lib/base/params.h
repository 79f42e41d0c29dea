/* Structs that begin with their size, as they cross the public API. */
#ifndef ASH_BASE_PARAMS_H
#define ASH_BASE_PARAMS_H

#include <ashlar/base.h>

/* Copies the caller's struct, of any release, into ours. NULL gives the defaults. */
#define ASH_READ_PARAMS(ours, theirs) ash_params_read(ours, sizeof *(ours), theirs, #theirs)

/* The same for one of an array of them, whose stride is that of the caller's release. */
#define ASH_READ_ITEM(ours, theirs, number) \
    ash_params_read(ours, sizeof *(ours), \
                    (const char *)(theirs) + (number) * (theirs)->struct_size, #theirs)

/* Copies as much of our struct as the caller's has room for. */
#define ASH_WRITE_INFO(theirs, ours) ash_params_write(theirs, ours, sizeof *(ours), #theirs)

ashlar_status ash_params_read(void *ours, size_t our_bytes, const void *theirs, const char *what);
ashlar_status ash_params_write(void *theirs, const void *ours, size_t our_bytes, const char *what);

#endif
