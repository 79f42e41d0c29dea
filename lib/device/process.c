/* The process that drivers run in: whether it is a fork's child, and its address space. */
#define _DEFAULT_SOURCE /* NOLINT: for MAP_ANONYMOUS */
#include "lib/device/process.h"

#include "lib/base/number.h"

#include <inttypes.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* What PoCL's compiler maps beyond what it keeps, and the first time, with its built-ins.
 * For those, version 3.1 needs under 192 MiB, and 7.1 over 300. */
#define COMPILER_BYTES ((uint64_t)64 << 20)
#define FIRST_COMPILER_BYTES ((uint64_t)384 << 20)

static atomic_bool started, forked;

static void note_fork(void)
{
    forked = true;
}

ashlar_status ash_process_start(void)
{
    if (!atomic_exchange(&started, true) && pthread_atfork(NULL, NULL, note_fork) != 0) {
        started = false;
        return ASH_FAIL_MEMORY();
    }
    return ASHLAR_OK;
}

bool ash_process_is_forked(void)
{
    return forked;
}

ashlar_status ash_process_check(void)
{
    return forked ? ASH_FAIL_FORKED() : ASHLAR_OK;
}

static rlim_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

ashlar_status ash_process_check_memory(const ash_device *device, uint64_t bytes)
{
    if (!device->quirks.aborts_without_memory)
        return ASHLAR_OK;
    rlim_t space = limit_of(RLIMIT_AS);
    rlim_t data = limit_of(RLIMIT_DATA);
    if (space == RLIM_INFINITY && data == RLIM_INFINITY)
        return ASHLAR_OK;
    uint64_t spare_bytes = bytes || device->programs_built ? COMPILER_BYTES : FIRST_COMPILER_BYTES;
    size_t wanted = (size_t)ASH_MIN(bytes + spare_bytes, SIZE_MAX);
    void *trial = mmap(NULL, wanted, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (trial != MAP_FAILED) {
        munmap(trial, wanted);
        return ASHLAR_OK;
    }
    return ASH_FAIL(ASHLAR_ERROR_MEMORY,
                    "the process's limit of %" PRIu64 " bytes (ulimit -%c) does not leave %zu, of "
                    "which the driver's compiler needs %" PRIu64 ": raise the limit",
                    (uint64_t)ASH_MIN(space, data), space <= data ? 'v' : 'd', wanted, spare_bytes);
}
