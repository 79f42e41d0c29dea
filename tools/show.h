/* The pictures of `ashlar show`. */
#ifndef ASHLAR_TOOLS_SHOW_H
#define ASHLAR_TOOLS_SHOW_H

#include "tools/svg.h"

/* Draws the storage order, tiles and halos of a layout; of a large one, a corner. */
ashlar_status show_layout(svg *picture, const ashlar_layout *layout, const char *spec);

/* Draws the memory map that a pool's dump describes. `path` is for messages. */
ashlar_status show_pool(svg *picture, FILE *dump, const char *path);

#endif
