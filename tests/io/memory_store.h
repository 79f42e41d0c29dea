/* A store over plain memory, which fails if its table is called against the rules. */
#ifndef ASHLAR_TESTS_IO_MEMORY_STORE_H
#define ASHLAR_TESTS_IO_MEMORY_STORE_H

#include <ashlar.h>

#include <stdatomic.h>

typedef struct memory_store {
    ashlar_store_params table;
    size_t cell_bytes;
    unsigned char *cells; /* row-major, and zeros at first */
    atomic_int reads, writes, inside;
    atomic_bool broken; /* if set, every call fails */
    void (*on_call)(struct memory_store *self);
} memory_store;

/* Of `params`, only the functions and `user` are ignored. `*memory` lasts as long as the store. */
ashlar_status memory_store_create(const ashlar_store_params *params, memory_store **memory,
                                  ashlar_store **store);

#endif
