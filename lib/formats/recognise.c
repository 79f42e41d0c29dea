/* Which file a path means, and which format that has. */
#include "lib/formats/recognise.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef HAVE_NIFTI
#include <zlib.h>
#else
const ashf_format ashf_nifti = {0}, ashf_nifti_gzip = {0};
#endif
#ifndef HAVE_NRRD
const ashf_format ashf_nrrd = {0}, ashf_nrrd_detached = {0};
#endif
#ifndef HAVE_ZARR
const ashf_format ashf_zarr = {0};
#endif
#ifndef HAVE_TIFF
const ashf_format ashf_tiff = {0};
#endif
#ifndef HAVE_HDF5
const ashf_format ashf_hdf5 = {0};
#endif

#define START_BYTES 348
#define NIFTI_1_MAGIC_OFFSET 344
#define NIFTI_2_MAGIC_OFFSET 4
#define FIRST_HDF5_USER_BLOCK_BYTES 512

typedef struct kind {
    const ashf_format *format;
    const char *name;
    const char *needs;
    const char *endings[3];
} kind;

enum { NPY, RAW, NIFTI, NIFTI_GZIP, NRRD, NRRD_DETACHED, ZARR, TIFF, HDF5 };

static const kind kinds[] = {
    [NPY] = {&ashf_npy, "npy", "", {".npy"}},
    [RAW] = {&ashf_raw, "raw", "", {".raw", ".bin"}},
    [NIFTI] = {&ashf_nifti, "NIfTI", "libnifti2", {".nii"}},
    [NIFTI_GZIP] = {&ashf_nifti_gzip, "NIfTI", "libnifti2", {".nii.gz"}},
    [NRRD] = {&ashf_nrrd, "NRRD", "zlib and libbz2", {".nrrd"}},
    [NRRD_DETACHED] = {&ashf_nrrd_detached, "NRRD", "zlib and libbz2", {".nhdr"}},
    [ZARR] = {&ashf_zarr, "Zarr", "json-c and its codecs' libraries", {".zarr"}},
    [TIFF] = {&ashf_tiff, "TIFF", "libtiff", {".tif", ".tiff"}},
    [HDF5] = {&ashf_hdf5, "HDF5", "libhdf5", {".h5", ".hdf5"}},
};

static const kind *by_ending(const char *file)
{
    for (const kind *one = kinds; one < kinds + ASHF_COUNT(kinds); one++)
        for (const char *const *ending = one->endings; *ending; ending++)
            if (ashf_ends_with(file, *ending))
                return one;
    return NULL;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool ashf_find_sibling(const char *path, const char *ending, char *sibling)
{
    bool packed = ashf_ends_with(path, ".gz");
    size_t length = strlen(path) - (packed ? 3 : 0);
    if (length < 4 || length + 4 > PATH_MAX || path[length - 4] != '.')
        return false;
    memcpy(sibling, path, strlen(path) + 1);
    bool upper = isupper((unsigned char)path[length - 3]);
    for (size_t i = 1; i < 4; i++)
        sibling[length - 4 + i] = (char)(upper ? toupper(ending[i]) : ending[i]);
    if (exists(sibling))
        return true;
    snprintf(sibling + length, 4, "%s", packed ? "" : upper ? ".GZ" : ".gz");
    return exists(sibling);
}

static bool is_nifti(const char *start)
{
    for (int version = 1; version <= 2; version++) {
        const char *magic = start + (version == 1 ? NIFTI_1_MAGIC_OFFSET : NIFTI_2_MAGIC_OFFSET);
        if (magic[0] == 'n' && (magic[1] == '+' || magic[1] == 'i') && magic[2] == '0' + version &&
            !magic[3])
            return true;
    }
    return false;
}

/* An Analyze header has no magic but its own size. */
static bool is_analyze(const char *file, const char *start)
{
    return (ashf_ends_with(file, ".hdr") || ashf_ends_with(file, ".hdr.gz")) &&
           (memcmp(start, "\x5c\x01\0\0", 4) == 0 || memcmp(start, "\0\0\x01\x5c", 4) == 0);
}

static bool is_packed_nifti(const char *file)
{
    char start[START_BYTES] = "";
#ifdef HAVE_NIFTI
    gzFile packed = gzopen(file, "rbe");
    if (packed) {
        gzread(packed, start, sizeof start);
        gzclose(packed);
    }
#endif
    return is_nifti(start) || is_analyze(file, start);
}

/* The signature may follow a user block of 512 bytes, or twice that, and so on. */
static bool is_hdf5(int descriptor)
{
    char magic[8];
    for (off_t at = 0; pread(descriptor, magic, sizeof magic, at) == sizeof magic;
         at = at ? 2 * at : FIRST_HDF5_USER_BLOCK_BYTES)
        if (memcmp(magic, "\x89HDF\r\n\x1a\n", sizeof magic) == 0)
            return true;
    return false;
}

static const kind *by_start(const char *file, int descriptor)
{
    char start[START_BYTES] = "";
    if (pread(descriptor, start, sizeof start, 0) < 0 || memcmp(start, "\x93NUMPY", 6) == 0)
        return &kinds[NPY];
    if (memcmp(start, "NRRD0", 5) == 0 || memcmp(start, "\xef\xbb\xbfNRRD0", 8) == 0)
        return &kinds[NRRD];
    if (is_nifti(start) || is_analyze(file, start) ||
        (memcmp(start, "\x1f\x8b", 2) == 0 && is_packed_nifti(file)))
        return &kinds[NIFTI];
    if (memcmp(start, "II*", 4) == 0 || memcmp(start, "II+", 4) == 0 ||
        memcmp(start, "MM\0*", 4) == 0 || memcmp(start, "MM\0+", 4) == 0)
        return &kinds[TIFF];
    return is_hdf5(descriptor) ? &kinds[HDF5] : NULL;
}

static bool is_zarr(int folder)
{
    return faccessat(folder, "zarr.json", F_OK, 0) == 0 ||
           faccessat(folder, ".zarray", F_OK, 0) == 0 || faccessat(folder, ".zgroup", F_OK, 0) == 0;
}

/* What cannot be opened counts as a .npy file, for the core says what is wrong with it. */
static const kind *by_contents(const char *file)
{
    struct stat facts;
    if (stat(file, &facts) != 0 || (!S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode)))
        return &kinds[NPY];
    int descriptor = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return &kinds[NPY];
    bool zarr = S_ISDIR(facts.st_mode) && (is_zarr(descriptor) || ashf_ends_with(file, ".zarr"));
    const kind *found = zarr ? &kinds[ZARR] : by_start(file, descriptor);
    close(descriptor);
    return found;
}

static ashlar_status set_inner(ashf_location *found, const char *text)
{
    char *at = found->inner;
    for (size_t length; *(text += strspn(text, "/")); text += length) {
        length = strcspn(text, "/");
        if (length <= 2 && strspn(text, ".") == length)
            return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "the path of an array cannot have . or ..");
        at += sprintf(at, "%s%.*s", at == found->inner ? "" : "/", (int)length, text);
    }
    return ASHLAR_OK;
}

static void set_file(ashf_location *found, const char *path, size_t length)
{
    size_t bare = length;
    while (bare > 1 && path[bare - 1] == '/')
        bare--;
    snprintf(found->file, sizeof found->file, "%.*s", (int)bare, path);
    if (!ashf_ends_with(found->file, ".zarr"))
        snprintf(found->file, sizeof found->file, "%.*s", (int)length, path);
}

/* A colon is also a letter in the names of folders, so what comes before must look like a file. */
static ashlar_status split(const char *path, ashf_location *found)
{
    if (strlen(path) >= PATH_MAX)
        return ASHF_BAD_FILE("its name is too long");
    for (const char *colon = path; !exists(path) && (colon = strstr(colon, ":/")); colon++) {
        set_file(found, path, (size_t)(colon - path) + 1);
        if (exists(found->file))
            continue;
        set_file(found, path, (size_t)(colon - path));
        if (exists(found->file) || by_ending(found->file))
            return set_inner(found, colon + 1);
    }
    set_file(found, path, strlen(path));
    return ASHLAR_OK;
}

static ashlar_status by_name(const char *name, const char *file, const kind **chosen)
{
    *chosen = by_ending(file);
    for (size_t i = 0; i < ASHF_COUNT(kinds) && !(*chosen && !strcasecmp((*chosen)->name, name));)
        *chosen = &kinds[i++];
    if (strcasecmp((*chosen)->name, name) != 0)
        return ASHF_FAIL(
            ASHLAR_ERROR_ARGUMENT,
            "there is no format '%.40s': use npy, raw, NIfTI, NRRD, Zarr, TIFF or HDF5", name);
    return ASHLAR_OK;
}

static ashlar_status settle(const kind *chosen, bool writes, ashf_location *found)
{
    found->format = chosen->format;
    found->format_name = chosen->name;
    if (!chosen->format->open)
        return ASHF_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                         "it is a %s file, and Ashlar was built without %s", chosen->name,
                         chosen->needs);
    if (found->inner[0] && (!chosen->format->list || (writes && chosen == &kinds[TIFF])) &&
        (writes || exists(found->file)))
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "the format %s has one array, and takes no :/PATH",
                         chosen->name);
    return ASHLAR_OK;
}

static const kind *guess_input(const char *file, const ashlar_dataset_params *params)
{
    if (params->offset_bytes || ashf_ends_with(file, ".raw"))
        return &kinds[RAW];
    const kind *found = by_contents(file);
    if (found)
        return found;
    found = by_ending(file);
    if (found == &kinds[NIFTI] || found == &kinds[NIFTI_GZIP])
        return found;
    if (params->type && params->shape.rank)
        return &kinds[RAW];
    char header[PATH_MAX];
    if ((ashf_ends_with(file, ".img") || ashf_ends_with(file, ".img.gz")) &&
        ashf_find_sibling(file, ".hdr", header) && by_contents(header) == &kinds[NIFTI])
        return &kinds[NIFTI];
    /* The format that the name promises says best what is wrong. */
    return found && found != &kinds[RAW] && found != &kinds[ZARR] ? found : &kinds[NPY];
}

ashlar_status ashf_locate_input(const char *path, const ashlar_dataset_params *params,
                                ashf_location *found)
{
    const kind *chosen = NULL;
    ASHF_TRY(split(path, found));
    if (params->format)
        ASHF_TRY(by_name(params->format, found->file, &chosen));
    else
        chosen = guess_input(found->file, params);
    if (params->offset_bytes && chosen != &kinds[RAW])
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "only a raw file takes an offset");
    return settle(chosen, false, found);
}

static ashlar_status guess_output(ashf_location *found, const kind **chosen)
{
    static const char *const unwritten[] = {".gz",  ".hdr", ".img", ".npz",
                                            ".mat", ".png", ".csv", ".txt"};
    *chosen = by_ending(found->file);
    if (!*chosen && found->inner[0])
        *chosen = by_contents(found->file);
    if (*chosen)
        return ASHLAR_OK;
    for (size_t i = 0; i < ASHF_COUNT(unwritten); i++)
        if (ashf_ends_with(found->file, unwritten[i]))
            return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT,
                             "%s cannot be written; end its name in .npy, .raw, .bin, .nii, "
                             ".nii.gz, .nrrd, .nhdr, .zarr, .tif, .tiff, .h5 or .hdf5",
                             unwritten[i]);
    const char *dot = strrchr(found->file, '.');
    found->odd_ending = dot && !strchr(dot, '/');
    *chosen = &kinds[NPY];
    return ASHLAR_OK;
}

ashlar_status ashf_locate_output(const char *path, const ashlar_dataset_params *params,
                                 ashf_location *found)
{
    const kind *chosen = NULL;
    ASHF_TRY(split(path, found));
    ASHF_TRY(params->format ? by_name(params->format, found->file, &chosen)
                            : guess_output(found, &chosen));
    return settle(chosen, true, found);
}
