/* JSON through json-c, and a geometry as JSON. A NULL value stands for an absent one throughout. */
#ifndef ASH_FORMATS_CHUNKS_JSON_H
#define ASH_FORMATS_CHUNKS_JSON_H

#include "lib/formats/format.h"

#include <json-c/json.h>

/* The attribute or tag in which every format here keeps a whole geometry. */
#define ASHF_GEOMETRY_KEY "ashlar_geometry"

/* Reads a text of less than 2 GiB, which ends in a zero, as an object. Python's `NaN` passes. */
ashlar_status ashf_json_parse(const char *text, json_object **object);

/* These take a value of any type, and give NULL, 0 or "" for the wrong one. */
json_object *ashf_json_get(json_object *object, const char *key);
json_object *ashf_json_at(json_object *list, size_t index);
size_t ashf_json_length(json_object *list);
const char *ashf_json_text(json_object *string);
double ashf_json_number(json_object *number); /* or one in quotes; 0 if it is not finite */

bool ashf_json_is(json_object *object, const char *key, const char *text);

/* A value as JSON on one line, which holds as long as the value does. */
const char *ashf_json_show(json_object *value);

/* Reads a list of whole numbers from 0 to 2^60. `what` names it in messages. */
ashlar_status ashf_json_extents(json_object *list, const char *what, ashlar_shape *shape);

/* Writers, for a stream that is checked when it is closed. */
void ashf_json_print_text(FILE *out, const char *text);
void ashf_json_print_extents(FILE *out, int rank, const int64_t *extent);
void ashf_json_print_geometry(FILE *out, const ashlar_geometry *geometry, int rank);

/* Takes what ashf_json_print_geometry() printed, if that was for this rank. */
bool ashf_json_geometry(json_object *object, int rank, ashlar_geometry *geometry);
bool ashf_json_geometry_text(const char *text, int rank, ashlar_geometry *geometry);

/* A geometry as a text from malloc. It stays NULL if nothing is known. */
ashlar_status ashf_json_geometry_as_text(const ashlar_geometry *geometry, int rank, char **text);

/* Sets an axis's name, cut between characters if it is too long. */
void ashf_name_axis(ashlar_axis *axis, const char *name);

/* The fewest digits that give a number back. */
typedef struct ashf_digits {
    char text[40];
} ashf_digits;
ashf_digits ashf_digits_of(double number);

/* The finite number that a text is; else 0. */
double ashf_number_in(const char *text);

/* Closes a stream from open_memstream(). On failure it frees the text. */
ashlar_status ashf_close_text(FILE *out, char **text);

#endif
