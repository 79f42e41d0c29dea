/* Tracing an expression: arithmetic on symbols, the arrays' macros, and calls. */
#include "lib/source/expression.h"

#include "lib/base/number.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ARGUMENTS (2 * ASHLAR_MAX_RANK + 4)
#define MAX_CALLS 12
#define INTEGER_TYPES "char uchar short ushort int uint long ulong size_t unsigned signed"

/* An expression's value, and the variable that it names or is a part of. */
typedef struct operand {
    ash_symbol value;
    ash_variable *variable;
    bool is_part;
} operand;

static const ash_symbol unknown;

/* From the loosest to the tightest. */
static const char *const operators[] = {"||",    "&&",        "|",     "^",   "&",
                                        "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};

static operand unary(ash_trace *t);

/* A type's name without a vector's width. */
static ash_token stem_of(const ash_token *word)
{
    ash_token stem = *word;
    while (stem.length && strchr("0123456789", stem.text[stem.length - 1]))
        stem.length--;
    return stem;
}

bool ash_is_fractional_type(const ash_token *word)
{
    ash_token stem = stem_of(word);
    return ash_token_is(&stem, "float double half *") || ash_token_array(word, "T");
}

bool ash_is_vector_type(const ash_token *word)
{
    ash_token stem = stem_of(word);
    return stem.length < word->length && ash_token_is(&stem, INTEGER_TYPES);
}

static bool is_number(ash_symbol value)
{
    return value.kind == ASH_SYMBOL_NUMBER;
}

static ash_symbol compare(const char *sign, int64_t a, int64_t b)
{
    bool or_equal = sign[1] == '=' && sign[0] != '!';
    return ash_symbol_number((sign[0] == '<' && a < b) || (sign[0] == '>' && a > b) ||
                             (sign[0] == '!' && a != b) || (or_equal && a == b));
}

static ash_symbol compute(const ash_token *sign, int64_t a, int64_t b)
{
    char word[3] = {sign->text[0], (char)(sign->length > 1 ? sign->text[1] : 0)};
    bool doubled = word[1] == word[0];
    switch (word[0]) {
    case '+':
        return ash_symbol_number(a + b);
    case '-':
        return ash_symbol_number(a - b);
    case '*':
        return ash_symbol_number(a * b);
    case '/':
        return b ? ash_symbol_number(a / b) : unknown;
    case '%':
        return b ? ash_symbol_number(a % b) : unknown;
    case '^':
        return ash_symbol_number(a ^ b);
    case '&':
        return ash_symbol_number(doubled ? a && b : a & b);
    case '|':
        return ash_symbol_number(doubled ? a || b : a | b);
    default:
        if (!doubled || word[0] == '=')
            return compare(word, a, b);
        if (a < 0 || b < 0 || b > 30)
            return unknown;
        return ash_symbol_number(word[0] == '<' ? a << b : a >> b);
    }
}

static ash_symbol either(ash_symbol a, ash_symbol b)
{
    a = ash_symbol_blur(a);
    return a.kind == ASH_SYMBOL_ROUGH ? a : ash_symbol_blur(b);
}

static ash_symbol apply(const ash_token *sign, ash_symbol a, ash_symbol b)
{
    if (is_number(a) && is_number(b))
        return compute(sign, a.number, b.number);
    bool adds = ash_token_is(sign, "+");
    if (adds && is_number(a) && b.kind == ASH_SYMBOL_COORDINATE)
        return apply(sign, b, a);
    if (a.kind == ASH_SYMBOL_COORDINATE && is_number(b) && (adds || ash_token_is(sign, "-"))) {
        b = compute(sign, a.number, b.number);
        a.number = b.number;
        return is_number(b) ? a : ash_symbol_blur(a);
    }
    return ash_token_is(sign, "+ - % &") ? either(a, b) : unknown;
}

static ash_symbol literal(const ash_token *token)
{
    char digits[24] = "";
    char *end = digits;
    memcpy(digits, token->text, token->length < sizeof digits ? token->length : 0);
    long long number = strtoll(digits, &end, 0);
    return end > digits && !end[strspn(end, "uUlL")] ? ash_symbol_number(number) : unknown;
}

/* A list's items are read when they are used, so only the file's own constants count in them. */
static ash_symbol item_of(ash_trace *t, ash_symbol list, ash_symbol position)
{
    if (list.kind != ASH_SYMBOL_LIST || !is_number(position) || t->work > ASH_TRACE_WORK)
        return unknown;
    const ash_token *close = ash_token_close(list.list);
    const ash_token *item = list.list + 1;
    for (; position.number && item < close; item++) {
        position.number -= ash_token_is(item, ",");
        item = ash_token_is(item, "( [ {") ? ash_token_close(item) : item;
    }
    if (item >= close)
        return unknown;
    const ash_token *at = t->at;
    const ash_token *end = t->end;
    size_t tokens = t->state.tokens;
    int frame = t->frame;
    t->at = item;
    t->end = close;
    t->frame = t->state.variable_count;
    ash_symbol value = ash_trace_operand(t);
    t->at = at;
    t->end = end;
    t->frame = frame;
    t->state.tokens = tokens;
    value.has_lanes |= list.has_lanes;
    return value;
}

/* Reads up to the closing bracket, and gives how many there are. */
static int arguments(ash_trace *t, ash_symbol *values)
{
    int count = 0;
    while (t->at < t->end && !ash_trace_takes(t, ")")) {
        const ash_token *first = t->at;
        ash_symbol value = ash_trace_operand(t);
        if (t->at == first || !ash_trace_sees(t, ", )"))
            value = unknown;
        values[ASH_MIN(count, MAX_ARGUMENTS - 1)] = value;
        if (ash_trace_sees(t, ", )"))
            count = ASH_MIN(count + 1, MAX_ARGUMENTS);
        if (!ash_trace_takes(t, ",") && t->at == first)
            ash_trace_advance(t);
    }
    return count;
}

/* A field counts as written unless it is plainly only read. */
static bool is_written(const ash_token *macro, const ash_token *after)
{
    if (!ash_token_array(macro, ASH_FIELD_MACROS))
        return ash_token_array(macro, "SET PTR");
    const ash_token *before = macro - 1;
    for (; after->length; after++)
        if (ash_token_is(after, "["))
            after = ash_token_close(after);
        else if (ash_token_is(after, ")") && ash_token_is(before, "("))
            before--;
        else if (!ash_token_is(after, ".") && !ash_token_is(after - 1, "."))
            break;
    return ash_token_is(after, ASH_ASSIGNMENTS) || ash_token_is(before, "++ -- &");
}

static void read_access(ash_trace *t, const ash_token *macro, int array)
{
    static const ash_token plus = {"+", 1};
    ash_symbol values[MAX_ARGUMENTS] = {0};
    ash_symbol *cell = values;
    int rank = ash_macro_rank(macro, arguments(t, values));
    cell += ash_token_array(macro, "ITEM") ? 2 : !!ash_token_array(macro, "FIELD");
    if (!ash_token_array(macro, "READ SAMPLE COMBINE"))
        ash_trace_need(t, array, cell, rank);
    for (int axis = 0; axis < rank; axis++)
        if (ash_token_array(macro, ASH_NEAR_MACROS))
            cell[axis] = apply(&plus, cell[axis], cell[rank + axis]);
        else if (ash_token_array(macro, "SAMPLE"))
            cell[axis] = unknown;
    ash_trace_touch(t, array, cell, rank, is_written(macro, t->at));
    /* Arithmetic on an address may lead anywhere. */
    t->source->arrays[array].hints.away |=
        ash_token_array(macro, "PTR") || (ash_token_is(macro - 1, "&") && !macro[-2].is_word);
    if (ash_token_array(macro, "SET"))
        ash_trace_set(t, array, macro);
}

static void bind_parameters(ash_trace *t, const ash_definition *function, const ash_symbol *values,
                            int count)
{
    const ash_token *close = ash_token_close(function->name + 1);
    bool is_integer = true;
    int position = 0;
    for (const ash_token *at = function->name + 2; at < close; at++) {
        is_integer &= !ash_is_fractional_type(at);
        if (at->is_word && ash_token_is(at + 1, ", ) ["))
            ash_trace_declare(t, at, position < count ? values[position] : unknown, is_integer);
        position += ash_token_is(at, ",");
        is_integer |= ash_token_is(at, ",");
    }
}

static ash_symbol follow(ash_trace *t, const ash_definition *function, const ash_symbol *values,
                         int count)
{
    const ash_token *at = t->at;
    const ash_token *end = t->end;
    int frame = t->frame;
    int jumps = t->doubtful_jumps;
    uint32_t set = t->state.set;
    t->frame = t->state.variable_count;
    t->calls++;
    bind_parameters(t, function, values, count);
    ash_trace_note_site(t, function->begin, false, !t->rank);
    t->at = function->body;
    t->end = function->end;
    t->result = unknown;
    t->run(t);
    bool sure = t->doubtful_jumps == jumps;
    t->state.set = sure ? t->state.set : set;
    t->state.variable_count = t->frame;
    t->calls--;
    t->at = at;
    t->end = end;
    t->frame = frame;
    t->doubtful_jumps = jumps;
    t->flow = ASH_FLOW_ON;
    return sure ? t->result : ash_symbol_blur(t->result);
}

static ash_symbol built_in(const ash_token *name, const ash_symbol *values, int count)
{
    if (count == 1 && is_number(*values) && ash_token_is(name, "abs"))
        return ash_symbol_number(llabs(values->number));
    if (count == 2 && is_number(values[0]) && is_number(values[1]) && ash_token_is(name, "min max"))
        return values[(values[0].number < values[1].number) == ash_token_is(name, "max")];
    if (count < 2 || !ash_token_is(name, "min max clamp"))
        return unknown;
    return either(values[0], values[1]);
}

static ash_symbol call(ash_trace *t, const ash_token *name)
{
    ash_symbol values[MAX_ARGUMENTS];
    int count = arguments(t, values);
    const ash_definition *function = NULL;
    int bodies = 0;
    for (const ash_definition *at = NULL; (at = ash_definitions_find(t->definitions, name, at));)
        if (at->body && ++bodies)
            function = at;
    bool follows = bodies == 1 && t->calls < MAX_CALLS && t->work < ASH_TRACE_WORK;
    if (t->skips || follows)
        return t->skips ? unknown : follow(t, function, values, count);
    for (const ash_token *at = name; at < t->at; at++) {
        int array = ash_array_of(t->source, at, "PASS");
        if (array >= 0)
            t->source->arrays[array].hints.hidden = true;
    }
    t->work += (size_t)(t->at - name);
    return built_in(name, values, count);
}

/* What follows an opening bracket: a cast, a vector or an expression. */
static operand bracketed(ash_trace *t, const ash_token *open)
{
    const ash_token *close = t->at;
    bool is_integer = true;
    for (; close < t->end && (close->is_word || ash_token_is(close, "*")); close++)
        is_integer &= !ash_is_fractional_type(close);
    bool is_cast = close > t->at && ash_token_is(close, ")") && !ash_trace_find(t, t->at) &&
                   (close[1].is_word || ash_token_is(close + 1, "( {") || !is_integer ||
                    ash_token_is(close - 1, INTEGER_TYPES));
    if (!is_cast) {
        operand inner = {ash_trace_expression(t)};
        inner.variable = t->at == open + 2 ? ash_trace_find(t, open + 1) : NULL;
        ash_trace_takes(t, ")");
        return inner;
    }
    ash_trace_close(t, open);
    bool is_vector = strchr("2346", close[-1].text[close[-1].length - 1]) && ash_trace_sees(t, "(");
    ash_symbol list = {ASH_SYMBOL_LIST, .list = t->at, .has_lanes = true};
    ash_symbol value = unary(t).value;
    return (operand){!is_integer ? unknown : is_vector ? list : value};
}

static operand primary(ash_trace *t)
{
    const ash_token *token = t->at;
    if (token == t->end || token->directive || ash_token_is(token, "; , : ) ] }"))
        return (operand){0};
    ash_trace_advance(t);
    if (ash_token_is(token, "("))
        return bracketed(t, token);
    if (ash_token_is(token, "{")) {
        while (t->at < t->end && !ash_trace_takes(t, "}"))
            if (!ash_trace_takes(t, ", ; : ) ] #if #else #endif"))
                ash_trace_operand(t);
        return (operand){{ASH_SYMBOL_LIST, .list = token}};
    }
    if (!token->is_word)
        return (operand){literal(token)};
    int array = ash_array_of(t->source, token, ASH_CELL_MACROS);
    if (ash_trace_takes(t, "(")) {
        if (array < 0)
            return (operand){call(t, token)};
        read_access(t, token, array);
        return (operand){0};
    }
    ash_variable *variable = ash_trace_find(t, token);
    return (operand){variable ? variable->value : unknown, variable};
}

static ash_symbol store(ash_trace *t, operand target, ash_symbol value)
{
    ash_trace_assign(t, target.variable, target.is_part ? unknown : value);
    return target.variable && target.variable->is_integer ? value : unknown;
}

static ash_symbol step(ash_trace *t, operand target, const ash_token *sign)
{
    return store(t, target, apply(&(ash_token){sign->text, 1}, target.value, ash_symbol_number(1)));
}

/* An array's bare name is its address, through which anything may be written. */
static void lend(const ash_trace *t, operand x)
{
    if (x.variable && !x.is_part && !t->skips && x.value.is_mutable)
        x.variable->value = unknown;
}

static operand postfix(ash_trace *t)
{
    operand x = primary(t);
    for (const ash_token *sign = t->at;; sign = t->at) {
        if (ash_trace_takes(t, "++ --")) {
            step(t, x, sign);
            x.variable = NULL;
        } else if (ash_trace_takes(t, "[")) {
            t->subscripts++;
            x = (operand){item_of(t, x.value, ash_trace_expression(t)), x.variable, true};
            ash_trace_takes(t, "]");
        } else if (ash_trace_takes(t, ".") ||
                   (ash_token_is(sign + 1, ">") && ash_trace_takes(t, "-") &&
                    ash_trace_takes(t, ">"))) {
            bool named = x.value.has_lanes && ash_trace_sees(t, "x y z w");
            ash_symbol position = named ? ash_symbol_number((*t->at->text - 'x' + 4) % 4) : unknown;
            x = (operand){item_of(t, x.value, position), x.variable, true};
            if (t->at < t->end && ash_is_identifier_char(*t->at->text))
                ash_trace_advance(t);
        } else {
            lend(t, x);
            return x;
        }
    }
}

static operand prefixed(ash_trace *t)
{
    const ash_token *sign = t->at;
    if (!ash_trace_takes(t, "- + ! ~ & * ++ -- sizeof"))
        return postfix(t);
    operand x = unary(t);
    if (ash_token_is(sign, "++ --"))
        return (operand){step(t, x, sign)};
    if (ash_token_is(sign, "&") && x.variable && !t->skips)
        *x.variable = (ash_variable){x.variable->name, ash_symbol_blur(x.variable->value)};
    if (ash_token_is(sign, "+"))
        return (operand){x.value};
    if (!is_number(x.value) || ash_token_is(sign, "& * sizeof"))
        return (operand){0};
    int64_t n = x.value.number;
    return (operand){ash_symbol_number(*sign->text == '-' ? -n : *sign->text == '!' ? !n : ~n)};
}

static operand unary(ash_trace *t)
{
    if (!ash_trace_descend(t))
        return (operand){0};
    operand x = prefixed(t);
    t->depth--;
    return x;
}

static int tightness(const ash_trace *t)
{
    int level = (int)ASH_COUNT(operators) - 1;
    while (level >= 0 && !ash_trace_sees(t, operators[level]))
        level--;
    return level;
}

static operand binary(ash_trace *t, int loosest)
{
    operand x = unary(t);
    for (int level; (level = tightness(t)) >= loosest;) {
        const ash_token *sign = t->at;
        bool shortens = ash_token_is(sign, "|| &&");
        bool decided = shortens && is_number(x.value) && !x.value.number == (*sign->text == '&');
        bool doubts = shortens && !is_number(x.value);
        bool skips = t->skips;
        uint32_t set = t->state.set;
        ash_trace_advance(t);
        t->skips |= decided;
        t->doubt += doubts;
        t->settled += shortens && !doubts;
        ash_symbol right = binary(t, level + 1).value;
        t->settled -= shortens && !doubts;
        t->skips = skips;
        t->doubt -= doubts;
        t->state.set = doubts ? set : t->state.set;
        x = (operand){decided ? ash_symbol_number(!!x.value.number) : apply(sign, x.value, right)};
    }
    return x;
}

static ash_symbol choose(ash_trace *t, ash_symbol condition)
{
    bool known = is_number(condition);
    bool skips = t->skips;
    uint32_t set = t->state.set;
    t->doubt += !known;
    t->settled += known;
    t->skips = skips || (known && !condition.number);
    ash_symbol first = ash_trace_expression(t);
    t->skips = skips || (known && condition.number);
    ash_symbol second = ash_trace_takes(t, ":") ? ash_trace_operand(t) : unknown;
    t->skips = skips;
    t->doubt -= !known;
    t->settled -= known;
    t->state.set = known ? t->state.set : set;
    return !known ? either(first, second) : condition.number ? first : second;
}

ash_symbol ash_trace_operand(ash_trace *t)
{
    if (!ash_trace_descend(t))
        return unknown;
    operand x = binary(t, 0);
    const ash_token *sign = t->at;
    if (ash_trace_takes(t, "?")) {
        x.value = choose(t, x.value);
    } else if (ash_trace_takes(t, ASH_ASSIGNMENTS)) {
        ash_symbol value = ash_trace_operand(t);
        if (sign->length > 1)
            value = apply(&(ash_token){sign->text, sign->length - 1}, x.value, value);
        x.value = store(t, x, value);
    }
    t->depth--;
    return x.value;
}

ash_symbol ash_trace_expression(ash_trace *t)
{
    ash_symbol value = ash_trace_operand(t);
    while (ash_trace_takes(t, ","))
        value = ash_trace_operand(t);
    return value;
}
