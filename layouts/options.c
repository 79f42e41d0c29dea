/* The parameters of a built-in layout's spec, as in "8x8x32,halo=2". */
#include "layouts/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool equals(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

static ashlar_status refuse_part(const char *part, size_t length, const ash_option *options,
                                 int count)
{
    char keys[64] = "";
    for (int i = 0; i < count; i++)
        snprintf(keys + strlen(keys), sizeof keys - strlen(keys), "%s%s%s", i ? " and " : "",
                 options[i].key, strcmp(options[i].key, "edges") == 0 ? "" : "=");
    return ashlar_fail(ASHLAR_ERROR_ARGUMENT, "'%.*s' is not a parameter of it; it takes %s",
                       (int)length, part, count ? keys : "none");
}

ashlar_status ash_options_read(const char *parameters, ash_option *options, int count)
{
    if (!*parameters)
        return ASHLAR_OK;
    for (const char *part = parameters;; part++) {
        size_t length = strcspn(part, ","), key_length = strcspn(part, ",=");
        bool edges = part == parameters && key_length == length;
        int i = 0;
        while (i < count &&
               !(edges ? strcmp(options[i].key, "edges") == 0
                       : key_length < length && equals(part, key_length, options[i].key)))
            i++;
        if (i == count)
            return refuse_part(part, length, options, count);
        if (options[i].value)
            return ashlar_fail(ASHLAR_ERROR_ARGUMENT, "it gives %s twice", options[i].key);
        options[i].value = edges ? part : part + key_length + 1;
        part += length;
        options[i].length = (int)(part - options[i].value);
        if (!*part)
            return ASHLAR_OK;
    }
}

bool ash_option_is(const ash_option *option, const char *word)
{
    return option->value && equals(option->value, (size_t)option->length, word);
}

ashlar_status ash_option_numbers(const ash_option *option, int least, ash_numbers *numbers)
{
    if (!option->value)
        return ASHLAR_OK;
    const char *last = option->value + option->length;
    numbers->count = 0;
    for (const char *at = option->value; at <= last;) {
        char *end = NULL;
        long long number = strtoll(at, &end, 10);
        if (end == at || (end != last && *end != 'x') || number < least ||
            number > ASH_MAX_OPTION_NUMBER)
            return ashlar_fail(ASHLAR_ERROR_ARGUMENT,
                               "for its %s, '%.*s' is not made of whole numbers from %d to %d",
                               option->key, option->length, option->value, least,
                               ASH_MAX_OPTION_NUMBER);
        if (numbers->count == ASHLAR_MAX_RANK)
            return ashlar_fail(ASHLAR_ERROR_ARGUMENT, "it has more than %d numbers for its %s",
                               ASHLAR_MAX_RANK, option->key);
        numbers->item[numbers->count++] = number;
        at = end + 1;
    }
    return ASHLAR_OK;
}

ashlar_status ash_numbers_fit(ash_numbers *numbers, const char *key, int rank)
{
    if (numbers->count != 1 && numbers->count != rank)
        return ashlar_fail(ASHLAR_ERROR_ARGUMENT,
                           "it has %d numbers for its %s, but the shape has rank %d",
                           numbers->count, key, rank);
    for (; numbers->count < rank; numbers->count++)
        numbers->item[numbers->count] = numbers->item[0];
    return ASHLAR_OK;
}
