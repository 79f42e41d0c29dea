/* `ashlar show`: draws a layout, or a pool's memory map. */
#include "tools/show.h"

#include "tools/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct request {
    ashlar_layout_params params;
    uint32_t *placement;
    ashlar_layout *layout;
    const char *dump_path;
    FILE *dump;
} request;

static ashlar_status option_placement(void *target, const char *text)
{
    request *self = target;
    free(self->placement);
    self->params.placement = self->placement = calloc(strlen(text) + 1, sizeof *self->placement);
    self->params.placement_count = 0;
    if (!self->placement)
        return COMMAND_NO_MEMORY();
    do {
        char *end = (char *)text + (*text == '-');
        unsigned long long slot = isdigit((unsigned char)*text) ? strtoull(text, &end, 10) : 0;
        if (end == text || slot >= ASHLAR_ABSENT || (*end && *end != ','))
            return COMMAND_WRONG("expected each brick's slot, or - for none, as in 0,-,-,1");
        self->placement[self->params.placement_count++] =
            *text == '-' ? ASHLAR_ABSENT : (uint32_t)slot;
        text = end;
    } while (*text++);
    return ASHLAR_OK;
}

static ashlar_status draw(svg *picture, void *user)
{
    request *self = user;
    return self->dump ? show_pool(picture, self->dump, self->dump_path)
                      : show_layout(picture, self->layout, self->params.spec);
}

static ashlar_status show(request *self, int argc, char **argv)
{
    ashlar_layout_params *params = &self->params;
    const char *output = NULL;
    const option_row options[] = {
        {"shape", "SHAPE", option_shape, &params->shape, "such as 16x16"},
        {"layout", "SPEC", option_text, &params->spec, "such as morton; linear by default"},
        {"type", "TYPE", option_type, &params->type, "which pitch= depends on; f32 by default"},
        {"placement", "SLOTS", option_placement, self, "for indexed: as in 0,-,-,1"},
        OPTION_PLUGIN(&params->registry),
        {"dump", "FILE", option_text, &self->dump_path, "draw a pool's dump instead"},
        {"output", "FILE", option_text, &output, "by default, standard output", 'o'},
        {0}};
    const option_usage usage = {
        "--shape SHAPE --layout SPEC | --dump FILE [-o FILE.svg]",
        "Draws a layout's storage order, bricks and halos, or a pool's memory map, as SVG.",
        {options}};
    COMMAND_TRY(options_parse(argc, argv, &usage, NULL));
    if (!params->shape.rank == !self->dump_path)
        return COMMAND_WRONG("give either --shape, as in 16x16, or --dump");
    params->spec = command_untuned(params->spec) ? params->spec : "linear";
    if (!self->dump_path)
        COMMAND_TRY(ashlar_layout_create(params, &self->layout));
    else
        self->dump = fopen(self->dump_path, "r");
    if (self->dump_path && !self->dump)
        return COMMAND_FAIL(ASHLAR_ERROR_FILE, "%s: %s", self->dump_path, strerror(errno));
    return svg_write(output, draw, self);
}

int command_show(int argc, char **argv)
{
    request self = {{sizeof self.params, .spec = "linear", .type = ashlar_type_named("f32")}};
    int exit_status = command_report(show(&self, argc, argv));
    if (self.dump)
        fclose(self.dump);
    ashlar_layout_release(self.layout);
    ashlar_registry_release(self.params.registry);
    free(self.placement);
    return exit_status;
}
