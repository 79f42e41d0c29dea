/* The disk cache. A file holds a header, the whole key and the data; it is named by the key's
 * digest, and appears by a rename, so that no process sees part of one. */
#include "lib/program/cache.h"

#include "lib/base/number.h"
#include "lib/program/eviction.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC UINT64_C(0x315f52414c485341) /* "ASHLAR_1", where the digit is the version */
#define CLAIM_SUFFIX ".lock"
#define MAX_DATA_BYTES (ASH_CACHE_BYTES / 2)

typedef struct header {
    uint64_t magic;
    uint64_t key_bytes;
    uint64_t data_bytes;
    uint64_t digest; /* of the data */
} header;

/* The XDG specification has relative paths ignored. */
static bool find_path(const char *key, const char *suffix, char path[PATH_MAX])
{
    const char *base = getenv("XDG_CACHE_HOME");
    const char *below = "";
    if (!base || *base != '/') {
        base = getenv("HOME");
        below = "/.cache";
    }
    return base && *base &&
           snprintf(path, PATH_MAX, "%s%s/ashlar/%016" PRIx64 "%s", base, below,
                    ash_digest(ASH_DIGEST_START, key, strlen(key)), suffix) < PATH_MAX;
}

/* The data, followed by a zero; NULL unless all is well. */
static char *read_entry(FILE *file, const char *key, size_t *bytes)
{
    header head;
    struct stat facts;
    size_t key_bytes = strlen(key);
    if (fstat(fileno(file), &facts) != 0 || fread(&head, sizeof head, 1, file) != 1 ||
        head.magic != MAGIC || head.key_bytes != key_bytes || head.data_bytes > MAX_DATA_BYTES ||
        (uint64_t)facts.st_size != sizeof head + key_bytes + head.data_bytes)
        return NULL;
    *bytes = (size_t)head.data_bytes;
    char *data = malloc(ASH_MAX(key_bytes, *bytes) + 1);
    if (data && fread(data, 1, key_bytes, file) == key_bytes && memcmp(data, key, key_bytes) == 0 &&
        fread(data, 1, *bytes, file) == *bytes &&
        ash_digest(ASH_DIGEST_START, data, *bytes) == head.digest) {
        data[*bytes] = '\0';
        return data;
    }
    free(data);
    return NULL;
}

bool ash_cache_read(const char *key, void **data, size_t *bytes)
{
    char path[PATH_MAX];
    FILE *file = find_path(key, "", path) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    *data = read_entry(file, key, bytes);
    if (*data)
        futimens(fileno(file), NULL);
    fclose(file);
    return *data != NULL;
}

/* A failure shows when the file is made. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* Closes the descriptor. */
static bool write_entry(int descriptor, const char *key, const void *data, size_t bytes)
{
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        close(descriptor);
        return false;
    }
    header head = {MAGIC, strlen(key), bytes, ash_digest(ASH_DIGEST_START, data, bytes)};
    bool written = fwrite(&head, sizeof head, 1, file) == 1 && fputs(key, file) != EOF &&
                   fwrite(data, 1, bytes, file) == bytes;
    return fclose(file) == 0 && written;
}

void ash_cache_write(ashlar_context *context, const char *key, const void *data, size_t bytes)
{
    char path[PATH_MAX];
    char draft[PATH_MAX + sizeof ".XXXXXX"];
    if (bytes > MAX_DATA_BYTES)
        return;
    if (!find_path(key, "", path)) {
        ash_log(context, "nothing is cached: neither XDG_CACHE_HOME nor HOME names a folder");
        return;
    }
    make_folders(path);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int descriptor = mkstemp(draft);
    if (descriptor >= 0 && write_entry(descriptor, key, data, bytes) && rename(draft, path) == 0) {
        *strrchr(path, '/') = '\0';
        ash_cache_evict(path);
        return;
    }
    char reason[128] = "";
    strerror_r(errno, reason, sizeof reason);
    if (descriptor >= 0)
        unlink(draft);
    ash_log(context, "cannot write the cache entry %s: %s", path, reason);
}

/* Unlike flock's, this lock does not live on in a child that the program forks. A holder unlinks
 * the file before it lets go, so whoever then locks a file without links starts again. */
int ash_cache_lock(const char *key)
{
    char path[PATH_MAX];
    if (!find_path(key, CLAIM_SUFFIX, path))
        return -1;
    make_folders(path);
    for (;;) {
        int key_lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (key_lock < 0)
            return -1;
        struct stat facts;
        bool locked = lockf(key_lock, F_LOCK, 0) == 0 && fstat(key_lock, &facts) == 0;
        if (locked && facts.st_nlink > 0)
            return key_lock;
        bool again = locked || errno == EINTR;
        close(key_lock);
        if (!again)
            return -1;
    }
}

void ash_cache_unlock(const char *key, int key_lock)
{
    char path[PATH_MAX];
    if (key_lock < 0)
        return;
    if (find_path(key, CLAIM_SUFFIX, path))
        unlink(path);
    close(key_lock);
}
