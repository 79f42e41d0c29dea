/* Checked mode's device code. */
#include "lib/codegen/check.h"

#include "lib/codegen/template.h"

static const char check_source[] = {
#include "lib/codegen/check.inc"
};

void ash_emit_check(ashlar_text *text)
{
    ash_template terms = {0};
    ash_template_set(&terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_number(&terms, "max_rank", ASHLAR_MAX_RANK);
    ash_template_emit(&terms, check_source, text);
    ash_template_clear(&terms);
}
