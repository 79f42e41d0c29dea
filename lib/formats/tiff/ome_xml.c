/* Reads OME-XML, with Expat. */
#include "lib/formats/tiff/ome.h"

#include <expat.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_IMAGES 65536
#define MAX_UUID_BYTES 128

typedef struct parser {
    ome_document *document;
    ashlar_status status;
    int depth;
    ome_image *image; /* these while their elements are open */
    ome_span *span;
    ome_modulo *modulo;
    int64_t *labels;
    char *uuid;
} parser;

static const char *attribute(const char **attributes, const char *stem, char letter,
                             const char *ending)
{
    char name[32];
    snprintf(name, sizeof name, "%s%.1s%s", stem, &letter, ending);
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return NULL;
}

static const char *named(const char **attributes, const char *name)
{
    return attribute(attributes, name, 0, "");
}

static int64_t count_in(const char *text, int64_t otherwise)
{
    if (!text)
        return otherwise;
    char *end;
    long long count = strtoll(text, &end, 10);
    return end > text && !end[strspn(end, " ")] && count >= 0 && count <= INT32_MAX ? count : -1;
}

static ashlar_status keep(const char *text, char **kept)
{
    if (text && !*kept && !(*kept = strdup(text)))
        return ASHF_NO_MEMORY();
    return ASHLAR_OK;
}

static void read_spacing(ashlar_axis *axis, const char *size, const char *unit,
                         const char *default_unit)
{
    axis->spacing = size ? fabs(ashf_number_in(size)) : 0;
    if (axis->spacing != 0 && !(unit && strcmp(unit, "pixel") == 0))
        ashf_set_unit(axis, unit ? unit : default_unit);
}

static void read_pixels(ome_image *image, const char **attributes)
{
    const char *order = named(attributes, "DimensionOrder");
    snprintf(image->order, sizeof image->order, "%s", order ? order : "");
    for (int i = 0; i < OME_AXES; i++) {
        char letter = OME_LETTERS[i];
        image->size[i] = count_in(attribute(attributes, "Size", letter, ""), -1);
        image->axes[i] = (ashlar_axis){.name = {"xyzct"[i]}};
        read_spacing(&image->axes[i], attribute(attributes, "PhysicalSize", letter, ""),
                     attribute(attributes, "PhysicalSize", letter, "Unit"), "um");
    }
    read_spacing(&image->axes[OME_T], named(attributes, "TimeIncrement"),
                 named(attributes, "TimeIncrementUnit"), "s");
}

static ashlar_status add_span(parser *state, const char **attributes)
{
    ome_image *image = state->image;
    state->span = NULL;
    state->uuid = NULL;
    ASHF_TRY(ashf_tiff_grow(&image->spans, image->span_count, sizeof *image->spans));
    ome_span *span = state->span = &image->spans[image->span_count++];
    const char *page = named(attributes, "IFD");
    int64_t count = count_in(named(attributes, "NumPlanes"), page != NULL);
    *span = (ome_span){count_in(page, 0), count_in(named(attributes, "PlaneCount"), count)};
    for (int i = OME_Z; i < OME_AXES; i++)
        span->first[i] = count_in(attribute(attributes, "First", OME_LETTERS[i], ""), 0);
    return ASHLAR_OK;
}

static ashlar_status open_in_image(parser *state, const char *name, const char **attributes)
{
    ome_image *image = state->image;
    if (state->depth == 3 && strcmp(name, "Pixels") == 0 && !image->order[0])
        read_pixels(image, attributes);
    if (state->depth == 3 && strcmp(name, "AnnotationRef") == 0)
        return keep(named(attributes, "ID"), &image->annotation);
    if (state->depth == 4 && strcmp(name, "Channel") == 0 && !image->samples)
        image->samples = count_in(named(attributes, "SamplesPerPixel"), 1);
    if (state->depth == 4 && strcmp(name, "TiffData") == 0)
        return add_span(state, attributes);
    if (state->span && !state->span->uuid && strcmp(name, "UUID") == 0) {
        state->uuid = state->span->uuid = calloc(1, MAX_UUID_BYTES);
        return state->uuid ? keep(named(attributes, "FileName"), &state->span->file_name)
                           : ASHF_NO_MEMORY();
    }
    return ASHLAR_OK;
}

/* The faster part has labels, or runs from a start to an end. */
static void open_in_modulo(parser *state, const char *name, const char **attributes)
{
    if (state->labels && strcmp(name, "Label") == 0)
        ++*state->labels;
    if (strncmp(name, "ModuloAlong", 11) != 0 || !name[11] || !strchr("ZCT", name[11]))
        return;
    int64_t *size = &state->modulo->size[strchr(OME_LETTERS, name[11]) - OME_LETTERS];
    const char *start = named(attributes, "Start");
    const char *end = named(attributes, "End");
    const char *step = named(attributes, "Step");
    state->labels = start && end ? NULL : size;
    if (!start || !end)
        return;
    double stride = step ? ashf_number_in(step) : 1;
    double count = ceil((ashf_number_in(end) + stride - ashf_number_in(start)) / stride);
    *size = count >= 1 && count <= INT32_MAX ? (int64_t)count : 0;
}

static ashlar_status open_element(parser *state, const char *name, const char **attributes)
{
    ome_document *document = state->document;
    if (state->depth == 1)
        return keep(named(attributes, "UUID"), &document->uuid);
    if (state->image)
        return open_in_image(state, name, attributes);
    if (state->modulo) {
        open_in_modulo(state, name, attributes);
        return ASHLAR_OK;
    }
    if (state->depth == 2 && strcmp(name, "Image") == 0) {
        if (document->image_count == MAX_IMAGES)
            return ASHF_BAD_FILE("it has more than the limit of %d images", MAX_IMAGES);
        ASHF_TRY(ashf_tiff_grow(&document->images, document->image_count, sizeof(ome_image)));
        state->image = &document->images[document->image_count++];
        *state->image = (ome_image){0};
    }
    const char *space = named(attributes, "Namespace");
    if (state->depth == 3 && space && ashf_ends_with(space, "modulo")) {
        ASHF_TRY(ashf_tiff_grow(&document->modulos, document->modulo_count, sizeof(ome_modulo)));
        state->modulo = &document->modulos[document->modulo_count++];
        *state->modulo = (ome_modulo){0};
        return keep(named(attributes, "ID"), &state->modulo->id);
    }
    return ASHLAR_OK;
}

static void on_open(void *user, const char *name, const char **attributes)
{
    parser *state = user;
    const char *colon = strrchr(name, ':');
    state->depth++;
    if (state->status == ASHLAR_OK)
        state->status = open_element(state, colon ? colon + 1 : name, attributes);
}

static void on_close(void *user, const char *name)
{
    (void)name;
    parser *state = user;
    state->uuid = NULL;
    if (state->depth == 4)
        state->span = NULL;
    if (state->depth == 3) {
        state->modulo = NULL;
        state->labels = NULL;
    }
    if (state->depth == 2)
        state->image = NULL;
    state->depth--;
}

static void on_text(void *user, const char *text, int length)
{
    parser *state = user;
    size_t used = state->uuid ? strlen(state->uuid) : MAX_UUID_BYTES;
    for (int i = 0; i < length && used + 1 < MAX_UUID_BYTES; i++)
        if (!strchr(" \t\r\n", text[i]))
            state->uuid[used++] = text[i];
}

static ashlar_status parse_as(const char *text, const char *encoding, ome_document *document)
{
    parser state = {document};
    XML_Parser expat = XML_ParserCreate(encoding);
    if (!expat)
        return ASHF_NO_MEMORY();
    XML_SetUserData(expat, &state);
    XML_SetElementHandler(expat, on_open, on_close);
    XML_SetCharacterDataHandler(expat, on_text);
    int length = (int)strnlen(text, INT_MAX);
    if (XML_Parse(expat, text, length, true) != XML_STATUS_OK && state.status == ASHLAR_OK)
        state.status = ASHF_BAD_FILE("line %lu of its XML: %s", XML_GetCurrentLineNumber(expat),
                                     XML_ErrorString(XML_GetErrorCode(expat)));
    XML_ParserFree(expat);
    return state.status;
}

ashlar_status ashf_ome_parse(const char *text, ome_document *document)
{
    *document = (ome_document){0};
    text += strspn(text, " \t\r\n");
    ashlar_status status = parse_as(text, "UTF-8", document);
    if (status != ASHLAR_ERROR_FILE)
        return status;
    /* Some microscopes write the micro sign in Latin-1, whatever they declare. */
    ashf_ome_free(document);
    return parse_as(text, "ISO-8859-1", document);
}

void ashf_ome_free(ome_document *document)
{
    for (size_t i = 0; i < document->image_count; i++) {
        ome_image *image = &document->images[i];
        for (size_t span = 0; span < image->span_count; span++) {
            free(image->spans[span].uuid);
            free(image->spans[span].file_name);
        }
        free(image->spans);
        free(image->annotation);
    }
    for (size_t i = 0; i < document->modulo_count; i++)
        free(document->modulos[i].id);
    free(document->images);
    free(document->modulos);
    free(document->uuid);
    *document = (ome_document){0};
}
