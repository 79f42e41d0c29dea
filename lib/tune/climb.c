/* Choosing which traversal of a launch to time next, from the times so far. It needs no device. */
#include "lib/tune/climb.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/launch/walker.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_GAIN 0.01 /* a smaller one is noise, and moves nothing */
#define MAX_ITEMS 256   /* more may not suit the kernel as it is built for a later launch */
#define MAX_CELLS 64    /* since they are unrolled */
#define LINE_CELLS 4    /* a vector of floats */
#define STAGED_ROW_CELLS 128
#define STAGED_EDGE 16
#define ALL_CELLS_BITS 2 /* ASH_EFFORT_ALL goes up to 4 cells an item... */
#define ALL_ITEMS_BITS 1 /* ...and to half and twice the start's items */

/* Stops at the first traversal that is worth a try. */
typedef struct finder {
    const ash_climb *climb;
    ashlar_traversal *next;
    bool found;
} finder;

static uint64_t product(const int *factors)
{
    uint64_t all = 1;
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++)
        all *= (uint64_t)ASH_MAX(factors[axis], 1);
    return all;
}

ash_climb ash_climb_begin(const ashlar_traversal *start, const ashlar_shape *shape, bool tiles)
{
    ash_climb climb = {.tiles = tiles};
    for (int axis = 0; axis < shape->rank; axis++) {
        climb.start.group[axis] = ASH_MAX(start->group[axis], 1);
        climb.start.cells[axis] = ASH_MAX(start->cells[axis], 1);
    }
    /* The axes that the start spreads over, and then the fastest of the others. */
    for (int spread = 1; spread >= 0; spread--)
        for (int axis = shape->rank - 1; axis >= 0 && climb.axis_count < ASH_CLIMB_AXES; axis--)
            if (shape->extent[axis] > 1 &&
                (start->group[axis] > 1 || start->cells[axis] > 1) == spread) {
                climb.extent[climb.axis_count] = shape->extent[axis];
                climb.axes[climb.axis_count++] = axis;
            }
    return climb;
}

const ashlar_traversal *ash_climb_best(const ash_climb *climb)
{
    return climb->count ? &climb->attempts[climb->best].traversal : &climb->start;
}

ashlar_status ash_climb_record(ash_climb *climb, const ashlar_traversal *traversal, double seconds)
{
    ash_attempt *attempts = realloc(climb->attempts, (climb->count + 1) * sizeof *attempts);
    if (!attempts)
        return ASH_FAIL_MEMORY();
    climb->attempts = attempts;
    attempts[climb->count] = (ash_attempt){*traversal, seconds};
    if (seconds < attempts[climb->best].seconds * (1 - LEAST_GAIN))
        climb->best = climb->count;
    climb->count++;
    return ASHLAR_OK;
}

bool ash_climb_is_built(const ash_climb *climb, const ashlar_traversal *traversal)
{
    for (size_t i = 0; i < climb->count; i++) {
        const ashlar_traversal *tried = &climb->attempts[i].traversal;
        if (!memcmp(tried->cells, traversal->cells, sizeof tried->cells))
            return true;
    }
    return false;
}

/* Along no axis may half of a group be idle, unless the start's is too. */
static bool fits(const ash_climb *climb, const ashlar_traversal *traversal)
{
    for (int i = 0; i < climb->axis_count; i++) {
        int axis = climb->axes[i];
        int64_t width = (int64_t)traversal->group[axis] * traversal->cells[axis];
        if (width < 1 || width > ASH_MAX_TRAVERSAL_EDGE ||
            (width >= 2 * climb->extent[i] &&
             width > (int64_t)climb->start.group[axis] * climb->start.cells[axis]))
            return false;
    }
    return climb->tiles ||
           (product(traversal->group) <= MAX_ITEMS && product(traversal->cells) <= MAX_CELLS);
}

static void offer(finder *self, const ashlar_traversal *traversal)
{
    if (self->found || !fits(self->climb, traversal))
        return;
    for (size_t i = 0; i < self->climb->count; i++)
        if (!memcmp(&self->climb->attempts[i].traversal, traversal, sizeof *traversal))
            return;
    *self->next = *traversal;
    self->found = true;
}

/* Offers the start with its group's items dealt in turn to a set of the axes. */
static void offer_dealt(finder *self, unsigned set)
{
    const ash_climb *climb = self->climb;
    ashlar_traversal dealt = climb->start;
    int bits = 0;
    for (int i = 0; i < climb->axis_count; i++) {
        bits += ash_floor_log2((uint64_t)dealt.group[climb->axes[i]]);
        dealt.group[climb->axes[i]] = 1;
    }
    for (int i = 0; bits > 0; i = (i + 1) % climb->axis_count)
        if (set >> i & 1) {
            dealt.group[climb->axes[i]] *= 2;
            bits--;
        }
    offer(self, &dealt);
}

/* Offers the best with one axis doubled and another halved; -1 stands for no axis. */
static void offer_step(finder *self, bool cells, int doubled, int halved)
{
    ashlar_traversal step = *ash_climb_best(self->climb);
    int *factors = cells ? step.cells : step.group;
    if (doubled >= 0)
        factors[self->climb->axes[doubled]] *= 2;
    if (halved >= 0)
        factors[self->climb->axes[halved]] /= 2;
    offer(self, &step);
}

static void offer_trades(finder *self, bool cells)
{
    for (int doubled = 0; doubled < self->climb->axis_count; doubled++)
        for (int halved = 0; halved < self->climb->axis_count; halved++)
            offer_step(self, cells, doubled, halved);
}

static void offer_sizes(finder *self, bool cells)
{
    for (int i = 0; i < self->climb->axis_count; i++) {
        offer_step(self, cells, i, -1);
        offer_step(self, cells, -1, i);
    }
}

/* Offers the start with `count` cells along one axis alone. */
static void offer_line(finder *self, int along, int count)
{
    ashlar_traversal line = self->climb->start;
    for (int i = 0; i < self->climb->axis_count; i++)
        line.cells[self->climb->axes[i]] = i == along ? count : 1;
    offer(self, &line);
}

/* Offers the best tile with the other route to its cells: staged as `cells`, or in place as a
 * `group`. */
static void offer_other_route(finder *self)
{
    const ash_climb *climb = self->climb;
    ashlar_traversal other = *ash_climb_best(climb);
    bool staged = product(other.group) == 1;
    for (int i = 0; i < climb->axis_count; i++) {
        int axis = climb->axes[i];
        int edge = other.group[axis] * other.cells[axis];
        other.group[axis] = staged ? 1 << ash_floor_log2((uint64_t)edge) : 1;
        other.cells[axis] = staged ? 1 : ASH_MIN(edge, i ? STAGED_EDGE : STAGED_ROW_CELLS);
    }
    offer(self, &other);
}

/* Steps the factors of the climb's axes through all powers of two with at most `most` in all. */
static bool next_factors(const ash_climb *climb, int *factors, uint64_t most)
{
    for (int i = 0; i < climb->axis_count; i++) {
        factors[climb->axes[i]] *= 2;
        if (product(factors) <= most)
            return true;
        factors[climb->axes[i]] = 1;
    }
    return false;
}

static void offer_groups_of(finder *self, ashlar_traversal *each)
{
    uint64_t items = product(self->climb->start.group);
    do {
        if (product(each->group) >= items >> ALL_ITEMS_BITS)
            offer(self, each);
    } while (!self->found && next_factors(self->climb, each->group, items << ALL_ITEMS_BITS));
}

static void offer_all(finder *self)
{
    const ash_climb *climb = self->climb;
    ashlar_traversal each = climb->start;
    for (int i = 0; i < climb->axis_count; i++)
        each.group[climb->axes[i]] = 1;
    offer_groups_of(self, &each);
    if (climb->tiles)
        return;
    for (int i = 0; i < climb->axis_count; i++)
        each.cells[climb->axes[i]] = 1;
    do
        offer_groups_of(self, &each);
    while (!self->found && next_factors(climb, each.cells, 1 << ALL_CELLS_BITS));
}

bool ash_climb_next(const ash_climb *climb, ash_effort effort, const ashlar_traversal *hint,
                    ashlar_traversal *next)
{
    finder self = {climb, next, climb->count == 0};
    *next = *ash_climb_best(climb);
    if (climb->axis_count == 0 || effort == ASH_EFFORT_NONE)
        return self.found;
    if (effort == ASH_EFFORT_ALL)
        offer_all(&self);
    /* Rows, planes and cubes first, since single steps can stall between them. */
    for (unsigned set = (1u << climb->axis_count) - 1; set > 0; set--)
        offer_dealt(&self, set);
    /* A staged tile has no group to vary. */
    if (!climb->tiles || product(ash_climb_best(climb)->cells) == 1) {
        offer_trades(&self, false);
        offer_sizes(&self, false);
    }
    if (hint && (effort > ASH_EFFORT_GROUPS || ash_climb_is_built(climb, hint)))
        offer(&self, hint);
    if (effort == ASH_EFFORT_GROUPS)
        return self.found;
    if (climb->tiles)
        offer_other_route(&self);
    if (climb->tiles && product(ash_climb_best(climb)->group) > 1)
        return self.found;
    for (int i = 0; i < climb->axis_count && !climb->tiles; i++)
        offer_line(&self, i, LINE_CELLS);
    if (!climb->tiles)
        offer_line(&self, 0, 1);
    offer_sizes(&self, true);
    offer_trades(&self, true);
    return self.found;
}
