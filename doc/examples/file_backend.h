/* A back end written outside the library: slabs in temporary files, which the system can page. */
#ifndef FILE_BACKEND_H
#define FILE_BACKEND_H

#include <ashlar.h>

extern const ashlar_backend file_backend;

#endif
