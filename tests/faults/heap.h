/* The allocations and threads of all that is linked into the program: counted, and made to fail. */
#ifndef ASHLAR_TESTS_FAULTS_HEAP_H
#define ASHLAR_TESTS_FAULTS_HEAP_H

#include <stddef.h>

/* Plans a failure for the `nth` request from now; 0 plans none. */
void heap_fail(long nth);

/* The function that the planned failure has hit, or NULL. */
const char *heap_failed_call(void);

/* How many allocations are not yet freed. */
size_t heap_live_count(void);

#endif
