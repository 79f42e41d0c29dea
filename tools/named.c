/* Reading NAME=VALUE options. */
#include "tools/named.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* 0 unless an identifier and "=" open the text, which they do not in "linear:order=F". */
static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return text[length] == '=' && !isdigit((unsigned char)*text) ? length : 0;
}

ashlar_status named_split(const char *text, const char *form, named_text *split)
{
    size_t length = name_length(text);
    if (!length || !text[length + 1])
        return COMMAND_WRONG("expected %s, where NAME is an identifier", form);
    if (length > ASHLAR_MAX_NAME)
        return COMMAND_WRONG("the name has %zu bytes; the limit is %d", length, ASHLAR_MAX_NAME);
    *split = (named_text){.text = text + length + 1};
    memcpy(split->name, text, length);
    return ASHLAR_OK;
}

ashlar_status option_per_array(void *target, const char *text)
{
    per_array *option = target;
    if (!name_length(text)) {
        option->every = text;
        return ASHLAR_OK;
    }
    if (option->count == ASHLAR_MAX_BINDINGS)
        return COMMAND_WRONG("the option can name at most %d arrays", ASHLAR_MAX_BINDINGS);
    return named_split(text, "NAME=VALUE", &option->one[option->count++]);
}

const char *per_array_own(const per_array *option, const char *name)
{
    for (int i = option->count - 1; i >= 0; i--)
        if (!strcmp(option->one[i].name, name))
            return option->one[i].text;
    return NULL;
}

const char *per_array_get(const per_array *option, const char *name)
{
    const char *own = per_array_own(option, name);
    return own ? own : option->every;
}

ashlar_status option_value(void *target, const char *text)
{
    value_list *list = target;
    if (list->count == VALUE_LIST_MAX)
        return COMMAND_WRONG("there can be at most %d values", VALUE_LIST_MAX);
    return named_split(text, "NAME=TYPE:VALUE", &list->values[list->count++]);
}

static ashlar_status read_value(ashlar_arg *arg, const char *text)
{
    char type[ASHLAR_MAX_NAME + 1];
    const char *colon = strchr(text, ':');
    if (!colon)
        return COMMAND_WRONG("expected a type before the value, as in %s=f32:%s", arg->name, text);
    snprintf(type, sizeof type, "%.*s", (int)(colon - text), text);
    if (strcasecmp(type, "local") != 0) {
        COMMAND_TRY(option_type(&arg->type, type));
        return option_element(arg, colon + 1);
    }
    uint64_t bytes;
    COMMAND_TRY(option_size(&bytes, colon + 1));
    arg->local_bytes = (size_t)bytes;
    return ASHLAR_OK;
}

ashlar_status value_list_read(const value_list *list, ashlar_arg *args, size_t *arg_count)
{
    for (const named_text *value = list->values; value < list->values + list->count; value++) {
        ashlar_arg *arg = &args[(*arg_count)++];
        *arg = (ashlar_arg){.struct_size = sizeof *arg, .name = value->name};
        ashlar_status status = read_value(arg, value->text);
        if (status != ASHLAR_OK)
            return ashlar_fail(status, "--arg %s=%s: %s", value->name, value->text,
                               ashlar_error_message());
    }
    return ASHLAR_OK;
}
