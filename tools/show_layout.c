/* Drawing a layout: a panel for each plane of the last two axes. */
#include "tools/show.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define MAX_EDGE 64       /* cells shown along a panel's side */
#define MAX_PANELS 16     /* and planes shown */
#define MAX_CELLS 8192    /* in all the panels */
#define MAX_HALO 8        /* cells of halo drawn */
#define MAX_NUMBERED 1024 /* with more cells than this, their indexes are left out */
#define PAGE_WIDTH 960.0
#define TILE_GAP 7.0
#define TILE_RIM 1.5 /* between a tile's cells and its border */
#define PANEL_GAP 24.0

/* Along a panel's rows or columns. */
typedef struct side {
    int64_t cells, tile, halo;
} side;

typedef struct mark {
    uint64_t index;
    int panel;
    bool absent;
    double x, y; /* its corner in the picture */
} mark;

typedef struct drawing {
    svg *picture;
    const ashlar_layout *layout;
    const ashlar_layout_plan *plan;
    side rows, columns;
    int panels;
    double size; /* of a cell */
    mark *marks;
    size_t count;
    bool numbered;
} drawing;

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* A layout whose tile is one cell has no borders to draw. */
static side side_of(const ashlar_layout_plan *plan, int axis)
{
    bool tiled = false;
    for (int other = 0; other < plan->shape.rank; other++)
        tiled |= plan->tile[other] > 1 || plan->halo[other] > 0;
    if (axis < 0)
        return (side){1, 1, 0};
    return (side){least(plan->shape.extent[axis], MAX_EDGE), tiled ? plan->tile[axis] : MAX_EDGE,
                  least(plan->halo[axis], MAX_HALO)};
}

static double position(const drawing *self, const side *along, int64_t cell)
{
    int64_t tiles = cell / along->tile;
    return (double)(cell + (2 * tiles + 1) * along->halo) * self->size + (double)tiles * TILE_GAP;
}

/* Of the cells from `first` to `last` with the halo around them. */
static double span(const drawing *self, const side *along, int64_t first, int64_t last)
{
    return position(self, along, last) - position(self, along, first) +
           (double)(1 + 2 * along->halo) * self->size;
}

static void draw_tiles(const drawing *self, double x, double y)
{
    const side *rows = &self->rows, *columns = &self->columns;
    for (int64_t row = 0; row < rows->cells; row += rows->tile)
        for (int64_t column = 0; column < columns->cells; column += columns->tile)
            svg_rect(
                self->picture,
                x + position(self, columns, column) - (double)columns->halo * self->size - TILE_RIM,
                y + position(self, rows, row) - (double)rows->halo * self->size - TILE_RIM,
                span(self, columns, column, least(column + columns->tile, columns->cells) - 1) +
                    2 * TILE_RIM,
                span(self, rows, row, least(row + rows->tile, rows->cells) - 1) + 2 * TILE_RIM,
                rows->halo || columns->halo ? SVG_GREY : "none", SVG_INK);
}

static void place_panel(drawing *self, int panel, double x, double y)
{
    const ashlar_layout_plan *plan = self->plan;
    int rank = plan->shape.rank;
    int64_t cell[ASHLAR_MAX_RANK] = {0}, rest = panel;
    for (int axis = rank - 3; axis >= 0; rest /= plan->shape.extent[axis--])
        cell[axis] = rest % plan->shape.extent[axis];
    double end = x;
    for (int axis = 0; axis < rank - 2; axis++)
        end = svg_text(self->picture, end, y - SVG_LINE / 3, "%s%" PRId64 ",%s", axis ? "" : "[",
                       cell[axis], axis == rank - 3 ? ":,:]" : "");
    draw_tiles(self, x, y);
    for (int64_t row = 0; row < self->rows.cells; row++)
        for (int64_t column = 0; column < self->columns.cells; column++) {
            cell[rank > 1 ? rank - 2 : 0] = row;
            cell[rank - 1] = column;
            uint64_t index = ashlar_layout_index(self->layout, cell);
            self->marks[self->count++] = (mark){
                index, panel, plan->traits & ASHLAR_LAYOUT_SPARSE && index == plan->cells - 1,
                x + position(self, &self->columns, column), y + position(self, &self->rows, row)};
        }
}

static void place_panels(drawing *self, double top)
{
    int leading = self->plan->shape.rank - 2;
    double label_height = leading > 0 ? SVG_LINE : 0;
    double width = PANEL_GAP + fmax(span(self, &self->columns, 0, self->columns.cells - 1),
                                    (2 * leading + 5) * SVG_LETTER);
    double height = PANEL_GAP / 2 + label_height + span(self, &self->rows, 0, self->rows.cells - 1);
    int across = (int)fmax(1, PAGE_WIDTH / width);
    for (int panel = 0; panel < self->panels; panel++) {
        int row = panel / across;
        place_panel(self, panel, SVG_MARGIN + panel % across * width,
                    top + label_height + row * height);
    }
}

static int by_index(const void *left, const void *right)
{
    const mark *a = left, *b = right;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return a->y != b->y ? (a->y > b->y) - (a->y < b->y) : (a->x > b->x) - (a->x < b->x);
}

/* From pale yellow through green to blue, light enough for dark text. */
static void draw_cells(const drawing *self)
{
    static const double stops[3][3] = {{255, 245, 190}, {150, 215, 185}, {115, 160, 230}};
    size_t present = 0;
    while (present < self->count && !self->marks[present].absent)
        present++;
    for (size_t i = 0; i < self->count; i++) {
        const mark *cell = &self->marks[i];
        char colour[16] = "#ffffff";
        for (int channel = 0; i < present && channel < 3; channel++) {
            double along = 2.0 * (double)i / (double)present;
            int stop = (int)along;
            double from = stops[stop][channel], to = stops[stop + 1][channel];
            snprintf(colour + 1 + 2 * channel, 3, "%02x",
                     (unsigned char)(from + (along - stop) * (to - from)));
        }
        svg_rect(self->picture, cell->x, cell->y, self->size, self->size, colour, "white");
    }
}

/* Steps to a neighbour are drawn strongly, and jumps faintly. */
static void draw_path(const drawing *self, bool jumps)
{
    FILE *body = self->picture->body;
    double half = self->size / 2;
    fprintf(body, "<path fill=\"none\" stroke=\"#c2410c\" stroke-linecap=\"round\" %s d=\"",
            jumps ? "opacity=\".22\"" : "opacity=\".5\" stroke-width=\"1.5\"");
    for (const mark *at = self->marks; at + 1 < self->marks + self->count && !at[1].absent; at++) {
        bool far = fmax(fabs(at[1].x - at->x), fabs(at[1].y - at->y)) > self->size + TILE_GAP;
        if (at->panel == at[1].panel && far == jumps)
            fprintf(body, "M%g %gL%g %g", at->x + half, at->y + half, at[1].x + half,
                    at[1].y + half);
    }
    fputs("\"/>\n", body);
}

static void draw_numbers(const drawing *self)
{
    FILE *body = self->picture->body;
    fputs("<g text-anchor=\"middle\">\n", body);
    for (const mark *at = self->marks; at < self->marks + self->count && !at->absent; at++)
        fprintf(body, "<text x=\"%g\" y=\"%g\" font-size=\"%.3g\">%" PRIu64 "</text>\n",
                at->x + self->size / 2, at->y + self->size / 2 - 2,
                fmin(9, 1.5 * self->size / snprintf(NULL, 0, "%" PRIu64, at->index)), at->index);
    fputs("</g>\n", body);
}

/* Returns where the picture below it starts. */
static double draw_caption(const drawing *self, const char *spec, double cells)
{
    const ashlar_layout_plan *plan = self->plan;
    double y = SVG_MARGIN + SVG_LINE / 2, x = SVG_MARGIN;
    svg_text(self->picture, x, y, "%s on %s", spec, command_shape(&plan->shape).text);
    svg_text(self->picture, x, y += SVG_LINE, "%.0f cells in %" PRIu64 " places", cells,
             plan->cells);
    if ((double)(self->panels * self->rows.cells * self->columns.cells) < cells)
        svg_text(self->picture, x, y += SVG_LINE,
                 "only a corner is shown: %" PRId64 "x%" PRId64 " cells of %d plane%s",
                 self->rows.cells, self->columns.cells, self->panels, self->panels > 1 ? "s" : "");
    if (self->rows.halo || self->columns.halo)
        svg_legend(self->picture, x, y += SVG_LINE, SVG_GREY, "halo: copies of neighbours");
    if (plan->traits & ASHLAR_LAYOUT_SPARSE)
        svg_legend(self->picture, x, y += SVG_LINE, "white", "absent");
    return y + SVG_LINE / 2 + 2;
}

ashlar_status show_layout(svg *picture, const ashlar_layout *layout, const char *spec)
{
    const ashlar_layout_plan *plan = ashlar_layout_get_plan(layout);
    int rank = plan->shape.rank;
    drawing self = {picture, layout, plan, side_of(plan, rank - 2), side_of(plan, rank - 1)};
    double cells = 1, planes = 1;
    for (int axis = 0; axis < rank; axis++) {
        cells *= (double)plan->shape.extent[axis];
        planes *= axis < rank - 2 ? (double)plan->shape.extent[axis] : 1;
    }
    if (cells == 0)
        return COMMAND_WRONG("the shape %s has no cells to show", command_shape(&plan->shape).text);
    int64_t panel_cells = self.rows.cells * self.columns.cells;
    self.panels = (int)fmin(planes, (double)least(MAX_PANELS, MAX_CELLS / panel_cells));
    self.numbered = self.panels * panel_cells <= MAX_NUMBERED;
    self.size = self.numbered ? 24 : 10;
    self.marks = calloc((size_t)(self.panels * panel_cells), sizeof *self.marks);
    if (!self.marks)
        return COMMAND_NO_MEMORY();
    place_panels(&self, draw_caption(&self, spec, cells));
    qsort(self.marks, self.count, sizeof *self.marks, by_index);
    draw_cells(&self);
    draw_path(&self, true);
    draw_path(&self, false);
    if (self.numbered)
        draw_numbers(&self);
    free(self.marks);
    return ASHLAR_OK;
}
