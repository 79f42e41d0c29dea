/* Stores that show another's cells as other elements. On success, each takes over `*store`. */
#ifndef ASH_FORMATS_ADAPT_H
#define ASH_FORMATS_ADAPT_H

#include "lib/formats/format.h"

/* A vector's component; any other type itself. */
const ashlar_type *ashf_component_type(const ashlar_type *type);

/* The last axis, which has as many cells, becomes the components of `vector`. */
ashlar_status ashf_adapt_vectors(ashlar_store **store, const ashlar_type *vector);

/* The numbers of a store with no chunks, times `slope` plus `intercept`, as floats of `type`. */
ashlar_status ashf_adapt_scale(ashlar_store **store, const ashlar_type *type, double slope,
                               double intercept);

#endif
