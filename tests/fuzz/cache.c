/* Damage to a cache entry: the input is laid over a real one, and cuts or extends it. The entry is
 * then either refused or read as it was written. The script gives it a cache of its own. */
#include "tests/fuzz/fuzz.h"

#include "lib/program/cache.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>

#define MAX_ENTRY_BYTES 255

static const char key[] = "a key";
static const char payload[] = "what a driver would give as a binary";
static uint8_t entry[MAX_ENTRY_BYTES];

static int open_entry(void)
{
    char pattern[PATH_MAX];
    glob_t found;
    const char *folder = getenv("XDG_CACHE_HOME");
    REQUIRE(folder);
    snprintf(pattern, sizeof pattern, "%s/ashlar/*", folder);
    ash_cache_write(NULL, key, payload, sizeof payload);
    REQUIRE(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    int descriptor = open(found.gl_pathv[0], O_RDWR);
    REQUIRE(descriptor >= 0 && read(descriptor, entry, sizeof entry) > 0);
    globfree(&found);
    return descriptor;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int descriptor = -1;
    if (descriptor < 0)
        descriptor = open_entry();
    if (size == 0)
        return 0;
    uint8_t damaged[MAX_ENTRY_BYTES];
    for (size_t i = 0; i < sizeof damaged; i++)
        damaged[i] = i + 1 < size && data[i + 1] ? data[i + 1] : entry[i];
    fuzz_fill(descriptor, damaged, data[0]);
    void *read_data = NULL;
    size_t bytes = 0;
    if (ash_cache_read(key, &read_data, &bytes))
        REQUIRE(bytes == sizeof payload && memcmp(read_data, payload, bytes) == 0);
    fuzz_accepted += bytes > 0;
    free(read_data);
    return 0;
}
