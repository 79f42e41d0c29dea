/* The names that a struct or field cannot have. */
#include "lib/base/type.h"

#include "lib/base/number.h"

#include <string.h>

/* Keywords, types and macros of OpenCL C 1.2 to 3.0 and of its compilers. */
static const char words[] =
    " asm auto break case complex const constant continue default defined do else enum extern"
    " false for generic global goto if imaginary inline kernel local pipe private read_only"
    " read_write register restrict return signed sizeof static struct switch true typedef typeof"
    " uniform union unsigned vec_step void volatile while write_only"
    " size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t queue_t ndrange_t clk_event_t"
    " reserve_id_t image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t"
    " image2d_depth_t image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t"
    " image2d_msaa_depth_t image2d_array_msaa_depth_t image3d_t"
    " NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF MAX_WORK_DIM"
    " CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN USHRT_MAX"
    " INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX ";

/* These have vectors. */
static const char numbers[] =
    " bool char uchar short ushort int uint long ulong ulonglong half float double quad ";

/* These also end in _F and _H. */
static const char constants[] = " M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI"
                                " M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 ";

static const char *const prefixes[] = {"__",      "ashlar_", "ASHLAR_", "cl_khr_",
                                       "cl_ext_", "CL_",     "CLK_",    "FLT_",
                                       "DBL_",    "HALF_",   "FP_FAST", "FP_ILOGB"};

static bool is_listed(const char *list, const char *name, size_t length)
{
    for (; list[1]; list = strchr(list + 1, ' '))
        if (strncmp(list + 1, name, length) == 0 && list[1 + length] == ' ')
            return true;
    return false;
}

/* Whether the name is a word of `stems`, alone or with one of `endings`. */
static bool is_derived(const char *stems, const char *endings, const char *name, size_t length)
{
    for (size_t stem = 1; stem < length; stem++)
        if (is_listed(endings, name + stem, length - stem) && is_listed(stems, name, stem))
            return true;
    return is_listed(stems, name, length);
}

bool ash_is_reserved(const char *name)
{
    for (size_t i = 0; i < ASH_COUNT(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    size_t length = strlen(name);
    return (name[0] == '_' && name[1] >= 'A' && name[1] <= 'Z') || is_listed(words, name, length) ||
           is_derived(numbers, " 2 3 4 8 16 ", name, length) ||
           is_derived(constants, " _F _H ", name, length);
}
