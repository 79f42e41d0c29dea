/* Files for the tests of files, in a folder of their own. */
#ifndef ASHLAR_TESTS_IO_SCRATCH_H
#define ASHLAR_TESTS_IO_SCRATCH_H

#include "tests/support/support.h"

/* A test case whose tests each start in an empty folder. */
TCase *scratch_case(Suite *suite, const char *name);

void scratch_write(const char *path, const void *data, size_t bytes);

/* Writes a .npy file with this text for its header. */
void scratch_npy(const char *path, int version, const char *text, const void *data, size_t bytes);

/* The file has this size and ends with these bytes. */
void scratch_expect(const char *path, size_t file_bytes, const void *ending, size_t bytes);

/* The names in the folder, hidden ones too. */
int scratch_count(void);

#endif
