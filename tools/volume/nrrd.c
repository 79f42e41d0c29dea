/* NRRD files, through Teem.
 *
 * Teem holds a volume's cells all at once, so it reads only those of the rarer encodings.
 */
#include "tools/volume/reader.h"

#include <stdlib.h>
#include <string.h>

#include <teem/nrrd.h>

/* Teem's message is a stack of "[nrrd] function: text" lines, with the cause at the bottom. */
static ashlar_status refuse(void)
{
    char *stack = biffGetDone(NRRD);
    if (!stack)
        return COMMAND_NO_MEMORY();
    const char *causes[2] = {"", ""};
    char *rest = NULL;
    for (char *line = strtok_r(stack, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *colon = strstr(line, ": ");
        causes[0] = causes[1];
        causes[1] = colon ? colon + 2 : line;
    }
    ashlar_fail(ASHLAR_ERROR_FILE, "not a valid NRRD file: %.200s: %.400s", causes[0], causes[1]);
    free(stack);
    return ASHLAR_ERROR_FILE;
}

static ashlar_status interpret(volume_reader *reader, const Nrrd *nrrd)
{
    static const char *const names[nrrdTypeLast] = {
        [nrrdTypeChar] = "i8",    [nrrdTypeUChar] = "u8",   [nrrdTypeShort] = "i16",
        [nrrdTypeUShort] = "u16", [nrrdTypeInt] = "i32",    [nrrdTypeUInt] = "u32",
        [nrrdTypeLLong] = "i64",  [nrrdTypeULLong] = "u64", [nrrdTypeFloat] = "f32",
        [nrrdTypeDouble] = "f64"};
    _Static_assert(NRRD_DIM_MAX <= ASHLAR_MAX_RANK, "a NRRD's axes fit in a shape");
    if (!names[nrrd->type])
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "it holds opaque blocks, not numbers");
    reader->stored = ashlar_type_named(names[nrrd->type]);
    reader->shape.rank = (int)nrrd->dim;
    for (unsigned axis = 0; axis < nrrd->dim; axis++)
        reader->shape.extent[axis] = (int64_t)nrrd->axis[axis].size;
    uint64_t bytes = 0;
    return volume_stored_bytes(reader, &bytes);
}

static ashlar_status load_whole(volume_reader *reader, const char *path, Nrrd *nrrd)
{
    uint64_t bytes = 0;
    COMMAND_TRY(volume_stored_bytes(reader, &bytes));
    if (nrrdLoad(nrrd, path, NULL))
        return refuse();
    if (nrrdElementNumber(nrrd) * nrrdElementSize(nrrd) != bytes)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "it changed while it was read");
    reader->memory = nrrd->data;
    nrrd->data = NULL;
    return ASHLAR_OK;
}

static ashlar_status open_cells(volume_reader *reader, const char *path, bool cells, Nrrd *nrrd,
                                NrrdIoState *state)
{
    state->skipData = state->keepNrrdDataFileOpen = AIR_TRUE;
    if (nrrdLoad(nrrd, path, state)) {
        state->dataFile = NULL; /* Teem has closed it */
        return refuse();
    }
    COMMAND_TRY(interpret(reader, nrrd));
    bool gzip = state->encoding == nrrdEncodingGzip && state->byteSkip >= 0;
    if (!state->dataFile || (!gzip && state->encoding != nrrdEncodingRaw))
        return cells ? load_whole(reader, path, nrrd) : ASHLAR_OK;
    reader->swapped = state->endian != airEndianUnknown && state->endian != airMyEndian();
    /* Teem has skipped what is to be skipped, unless that is packed. */
    off_t start_bytes = ftello(state->dataFile);
    fflush(state->dataFile); /* so that closing it leaves the shared file position alone */
    return volume_attach(reader, fileno(state->dataFile), gzip, (uint64_t)start_bytes,
                         gzip ? (uint64_t)state->byteSkip : 0);
}

ashlar_status volume_open_nrrd(volume_reader *reader, const char *path, bool cells)
{
    nrrdStateVerboseIO = 0;
    Nrrd *nrrd = nrrdNew();
    NrrdIoState *state = nrrdIoStateNew();
    ashlar_status status = ASHLAR_ERROR_MEMORY;
    if (nrrd && state)
        status = open_cells(reader, path, cells, nrrd, state);
    else
        ashlar_fail(status, "out of host memory");
    if (state) {
        airFclose(state->dataFile);
        nrrdIoStateNix(state);
    }
    nrrdNuke(nrrd);
    return status;
}
