/* Reading and writing file descriptors in full. Messages leave the file's name to the caller. */
#ifndef ASH_IO_SYSTEM_H
#define ASH_IO_SYSTEM_H

#include <ashlar/base.h>

/* Fails with "cannot ACTION: " and the text of an errno value. */
ashlar_status ash_fail_system(int code, const char *action);

ashlar_status ash_read_at(int descriptor, uint64_t offset_bytes, void *data, size_t bytes);

ashlar_status ash_write_all(int descriptor, const void *data, size_t bytes);

ashlar_status ash_write_at(int descriptor, uint64_t offset_bytes, const void *data, size_t bytes);

/* Makes a file so long, and takes the disk space. */
ashlar_status ash_reserve(int descriptor, uint64_t bytes);

#endif
