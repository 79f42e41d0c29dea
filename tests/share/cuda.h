/* CUDA's side in tests: that of the real driver, or of the strict layer's stand-in. */
#ifndef ASHLAR_TESTS_SHARE_CUDA_H
#define ASHLAR_TESTS_SHARE_CUDA_H

#include "tests/support/support.h"

/* Whether the exportable pool serves a context's first device. */
bool cuda_serves(ashlar_context *context);

/* The same for the default device. A child asks, since a driver does not survive a fork. */
bool cuda_is_there(void);

/* These wait. Offsets are from the start of the segment. */
void cuda_read(const ashlar_external_memory *from, int64_t offset_bytes, size_t bytes, void *host);
void cuda_write(const ashlar_external_memory *to, int64_t offset_bytes, size_t bytes,
                const void *host);

/* Exports are file descriptors, which must not leak. */
int open_file_count(void);

#endif
