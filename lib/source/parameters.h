/* A kernel function's parameters, as its text declares them. */
#ifndef ASH_SOURCE_PARAMETERS_H
#define ASH_SOURCE_PARAMETERS_H

#include "lib/source/definitions.h"

/* Adds those of one definition that the source does not have yet, its arrays among them. */
ashlar_status ash_parameters_add(ash_source *source, const ash_definition *kernel);

/* The position of a source's array, or -1. */
int ash_find_array(const ash_source *source, const char *name);

#endif
