/* Programs' sources: what they may not take for granted. */
#include "tests/strict/layer.h"

#include <ctype.h>
#include <string.h>

/* Each use of such a name is then a compiler's error, while a branch that is left out is none. */
#define HIDE(name) "#undef " name "\n#define " name " the device has no " name "\n"
#define HIDE_F64 \
    "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n" HIDE("double") HIDE("double2") HIDE("double3") \
        HIDE("double4") HIDE("double8") HIDE("double16")
#define HIDE_CLANG \
    "#undef __clang__\n" HIDE("__auto_type") HIDE("overloadable") \
        HIDE("__builtin_types_compatible_p")

static char *append(char *text, const char *more, size_t bytes)
{
    size_t had = text ? strlen(text) : 0;
    text = grow(text, had, had + bytes + 1);
    memcpy(text + had, more, bytes);
    return text;
}

char *source_join(cl_uint count, const char **strings, const size_t *lengths)
{
    const char *const heads[] = {pretended.lacks_f64 ? HIDE_F64 "#line 1\n" : "",
                                 pretended.lacks_clang ? HIDE_CLANG "#line 1\n" : ""};
    char *text = append(append(NULL, heads[0], strlen(heads[0])), heads[1], strlen(heads[1]));
    for (cl_uint i = 0; i < count; i++)
        text = append(text, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    return text;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *past(const char *text, const char *end)
{
    const char *found = strstr(text, end);
    return found ? found + strlen(end) : text + strlen(text);
}

/* The first use of a word outside comments, or NULL. */
static const char *find_word(const char *source, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = source; *at;)
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
            at = past(at + 2, at[1] == '/' ? "\n" : "*/");
        else if (*at == *word && strncmp(at, word, length) == 0 && !is_in_word(at[length]) &&
                 (at == source || !is_in_word(at[-1])))
            return at;
        else
            at++;
    return NULL;
}

cl_int source_check(const char *source, const char *options)
{
    static const char *const extensions[] = {"__auto_type", "overloadable"};
    const char *asks = find_word(source, "__clang__");
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        const char *used = find_word(source, extensions[i]);
        if (used && (!asks || used < asks))
            return report("a source uses %s, which is not OpenCL C, without testing for __clang__",
                          extensions[i]);
    }
    if (find_word(source, "aligned(1)") && !find_word(source, "packed"))
        return report("a source lowers a type's alignment, which only a packed struct can do");
    if (pretended.is_rusticl && find_word(source, "always_inline") &&
        !strstr(options, "-Dalways_inline="))
        return report("a source uses always_inline, which this driver compiles wrongly");
    return CL_SUCCESS;
}
