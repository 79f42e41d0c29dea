/* Keeps the disk cache within its size. An entry's time of change is that of its last use. */
#include "lib/program/eviction.h"

#include "lib/base/number.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEPT_BYTES (ASH_CACHE_BYTES / 4 * 3)
#define BLOCK_BYTES 4096 /* the least that a file takes */
#define DIGEST_DIGITS 16

typedef struct entry {
    const char *name;
    uint64_t bytes;
    struct timespec used;
} entry;

/* With the drafts of writers that were killed. A lock goes only with its holder. */
static int is_entry(const struct dirent *file)
{
    const char *rest = file->d_name + strspn(file->d_name, "0123456789abcdef");
    return rest == file->d_name + DIGEST_DIGITS && (!*rest || strlen(rest) == strlen(".XXXXXX"));
}

/* Small entries go last: they are tuning's picks, each of which took many programs to find. */
static int compare_worth(const void *first, const void *second)
{
    const entry *a = first;
    const entry *b = second;
    if ((a->bytes == BLOCK_BYTES) != (b->bytes == BLOCK_BYTES))
        return a->bytes == BLOCK_BYTES ? 1 : -1;
    if (a->used.tv_sec != b->used.tv_sec)
        return a->used.tv_sec > b->used.tv_sec ? 1 : -1;
    return (a->used.tv_nsec > b->used.tv_nsec) - (a->used.tv_nsec < b->used.tv_nsec);
}

static void evict(int folder, struct dirent *const *files, size_t file_count, entry *entries)
{
    size_t count = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < file_count; i++) {
        struct stat facts;
        if (fstatat(folder, files[i]->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        uint64_t taken =
            ASH_MIN(ASH_MAX((uint64_t)facts.st_size, BLOCK_BYTES), 2 * ASH_CACHE_BYTES);
        entries[count++] = (entry){files[i]->d_name, taken, facts.st_mtim};
        bytes += taken;
    }
    if (bytes <= ASH_CACHE_BYTES)
        return;
    qsort(entries, count, sizeof *entries, compare_worth);
    for (size_t i = 0; i < count && bytes > KEPT_BYTES; bytes -= entries[i++].bytes)
        unlinkat(folder, entries[i].name, 0);
}

void ash_cache_evict(const char *folder)
{
    struct dirent **files = NULL;
    int count = scandir(folder, &files, is_entry, NULL);
    if (count < 0)
        return;
    entry *entries = calloc((size_t)count + 1, sizeof *entries);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (entries && descriptor >= 0)
        evict(descriptor, files, (size_t)count, entries);
    if (descriptor >= 0)
        close(descriptor);
    free(entries);
    while (count > 0)
        free(files[--count]);
    free(files);
}
