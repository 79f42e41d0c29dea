/* Writing SVG pictures, which appear whole or not at all. */
#ifndef ASHLAR_TOOLS_SVG_H
#define ASHLAR_TOOLS_SVG_H

#include "tools/command.h"

#define SVG_MARGIN 16.0
#define SVG_LINE 18.0  /* between lines of text */
#define SVG_LETTER 7.3 /* the width of one of their letters */

#define SVG_INK "#1f2933"
#define SVG_GREY "#d9dee3"
#define SVG_BLUE "#6fa8dc"
#define SVG_GREEN "#5fb98a"
#define SVG_ORANGE "#f0a35e"

/* The picture grows to hold its rectangles and text. */
typedef struct svg {
    FILE *body;
    double width, height;
} svg;

/* Calls `draw` and writes what it drew to a file, or with NULL to standard output. */
ashlar_status svg_write(const char *path, ashlar_status (*draw)(svg *picture, void *user),
                        void *user);

/* `stroke` may be "none", as may `fill`. */
void svg_rect(svg *picture, double x, double y, double width, double height, const char *fill,
              const char *stroke);

/* Escaped text that starts at `x`, on the baseline `y`. Returns where it ends. */
double svg_text(svg *picture, double x, double y, const char *format, ...) ASHLAR_PRINTF(4, 5);

/* A swatch and its meaning. Returns where the next may start. */
double svg_legend(svg *picture, double x, double y, const char *fill, const char *meaning);

#endif
