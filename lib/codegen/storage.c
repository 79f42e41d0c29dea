/* Where an array's cells lie, as OpenCL C: the terms of storage.cl and strand.cl. */
#include "lib/codegen/storage.h"

#include "lib/base/number.h"

#include <ashlar/kernel.h>

/* The most words of a struct whose fields are apart, for which moving it is unrolled. */
#define MAX_UNROLLED_WORDS 128

static const char storage_source[] = {
#include "lib/codegen/storage.inc"
};
static const char strand_source[] = {
#include "lib/codegen/strand.inc"
};

size_t ash_word_bytes(size_t bytes)
{
    bytes |= 16;
    return bytes & (~bytes + 1);
}

const char *ash_word_name(size_t word_bytes)
{
    static const char *const names[] = {"uchar", "ushort", "uint", "uint2", "uint4"};
    return names[ash_floor_log2(word_bytes)];
}

int ash_row_axis(const ash_storage *storage, const ashlar_layout *layout)
{
    return storage->source[layout->plan.order[layout->plan.shape.rank - 1]];
}

static bool is_sparse(const ashlar_layout *layout)
{
    return layout->plan.traits & ASHLAR_LAYOUT_SPARSE;
}

/* Whether the sizes say anything about segments and groups. */
static bool is_parted(const ash_storage *storage, const ashlar_layout *layout)
{
    return storage->segments > 1 || storage->based || layout->field_group == ASH_FIELDS_WHOLE;
}

/* Whether a run can meet the end of a shard's storage before the end of the array. */
static bool has_bounded_run(const ash_storage *storage)
{
    return !storage->raw && storage->shifted;
}

/* After the layout's own values come the storage's last extent and the absent index, if needed. */
static int count_values(const ash_storage *storage, const ashlar_layout *layout)
{
    return layout->plan.value_count + has_bounded_run(storage) + is_sparse(layout);
}

void ash_pack_sizes(ash_words *words, const ash_storage *storage, const ashlar_layout *layout,
                    const ash_sizes *sizes)
{
    const ashlar_layout_plan *plan = &layout->plan;
    ash_words_init(words, storage->wide_sizes);
    ash_words_add_all(words, sizes->extent, storage->rank);
    if (storage->shifted)
        ash_words_add_all(words, sizes->origin, plan->shape.rank);
    if (storage->stepped)
        ash_words_add_all(words, sizes->step, plan->shape.rank);
    for (int i = 0; i < plan->value_count; i++)
        ash_words_add(words, (int64_t)plan->values[i]);
    if (has_bounded_run(storage))
        ash_words_add(words, plan->shape.extent[plan->shape.rank - 1]);
    if (is_sparse(layout))
        ash_words_add(words, (int64_t)plan->cells - 1);
    if (is_parted(storage, layout))
        ash_words_add_all(words,
                          (int64_t[]){(int64_t)sizes->first_index, sizes->segment_shift,
                                      (int64_t)sizes->group, (int64_t)sizes->last_group},
                          4);
}

static void add_types(ash_template *terms, const ash_named_form *array)
{
    const ash_form *form = array->form;
    const ash_storage *storage = &form->storage;
    size_t word = ash_word_bytes(array->type->size_bytes);
    size_t words = storage->raw ? array->type->size_bytes / word : 1;
    ash_template_set(terms, "function", ASH_DEVICE_FUNCTION);
    ash_template_set(terms, "index", storage->wide_index ? "ulong" : "uint");
    ash_template_set(terms, "coord", storage->wide_coordinates ? "long" : "int");
    ash_template_set(terms, "word", storage->wide_sizes ? "long" : "int");
    ash_template_set(terms, "value", array->type->value_name);
    ash_template_set(terms, "stored",
                     storage->raw ? ash_word_name(word) : array->type->stored_name);
    ash_template_count(terms, "words", words > 1 ? (int64_t)words : 0);
    ash_template_list(terms, "cell", "$coord c$i");
    ash_template_list(terms, "c", "c$i");
    ash_template_list(terms, "d", "d$i");
    ash_template_list(terms, "zeros", "0");
}

/* What a_PARAM holds, beside the storage. */
static void add_parameters(ash_template *terms, const ash_form *form)
{
    const ash_footprint *footprint = &form->footprint;
    ash_template_set(terms, "const", footprint->access == ASHLAR_READ ? "const" : "");
    ash_template_set(terms, "restrict", footprint->exclusive ? "restrict " : "");
    ash_template_set(terms, "aligned",
                     form->route.aligned ? " __attribute__((align_value(16)))" : "");
    ash_template_join(terms, "buffer_parameters",
                      "global $const $p_stored_t *$restrict$p_data$i$aligned", ", ",
                      form->storage.segments);
    ash_template_join(terms, "buffers", "$p_data$i", ", ", form->storage.segments);
    int aliases = form->route.aliases;
    ash_template_number(terms, "alias_count", aliases);
    ash_template_join(terms, "alias_parameters", "global uchar *restrict $p_alias$i", ", ",
                      aliases);
    ash_template_join(terms, "aliases", "$p_alias$i", ", ", aliases);
    ash_template_join(terms, "choose_alias", "    data = alias == $i ? $p_alias$i : data;", "\n",
                      aliases);
    ash_template_flag(terms, "writable", footprint->access != ASHLAR_READ);
    ash_template_flag(terms, "constant", footprint->boundary == ASHLAR_CONSTANT);
    ash_template_flag(terms, "textured", footprint->textured);
    ash_template_flag(terms, "visit", ash_form_has_visit(form));
    ash_template_flag(terms, "staged", form->route.staged);
    ash_template_flag(terms, "reports", ash_footprint_reports(footprint));
    ash_template_flag(terms, "checked", footprint->checked);
    ash_template_flag(terms, "noted", footprint->noted);
    ash_template_flag(terms, "drives", form->route.drives);
    ash_template_flag(terms, "levelled", form->route.levelled);
}

/* What lets an item's cells share an index. */
static void add_route(ash_template *terms, const ash_form *form)
{
    int64_t follows[ASHLAR_MAX_RANK];
    int64_t below[ASHLAR_MAX_RANK];
    int64_t above[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < ASHLAR_MAX_RANK; axis++) {
        follows[axis] = form->footprint.follows[axis];
        below[axis] = form->footprint.below[axis];
        above[axis] = form->footprint.above[axis];
    }
    ash_template_axes(terms, "follows", follows);
    ash_template_axes(terms, "below", below);
    ash_template_axes(terms, "above", above);
    ash_template_count(terms, "inside", form->route.inside);
    ash_template_flag(terms, "additive", form->route.additive);
    ash_template_flag(terms, "copies", form->route.copies);
    ash_template_set(terms, "round_origin", form->route.aligned ? " / 4 * 4" : "");
    ash_template_set(terms, "round_value", form->route.round_values ? " / 4 * 4" : "");
}

/* The storage's coordinates of the view's cell c0, c1... */
static void add_view(ash_template *terms, const ash_storage *storage, int rank)
{
    int64_t source[ASHLAR_MAX_RANK];
    int64_t kept[ASHLAR_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        source[axis] = ASH_MAX(storage->source[axis], 0);
        kept[axis] = storage->source[axis] >= 0;
    }
    bool moved = storage->shifted || storage->stepped;
    terms->rank = rank;
    ash_template_axes(terms, "source", source);
    ash_template_axes(terms, "kept", kept);
    ash_template_list(terms, "in_storage",
                      moved ? "$p_along($a_PASS, $i, c$source * $kept, $p_sizes.extent[$source])"
                      : rank > storage->rank ? "c$source * $kept"
                                             : "c$source");
    ash_template_list(terms, "storage_cell", "$index c$i");
    ash_template_list(terms, "storage_offset", "int d$i");
    ash_template_list(terms, "storage_zeros", "0");
    terms->rank = storage->rank;
    ash_template_number(terms, "storage_rank", rank);
    ash_template_flag(terms, "moved", moved);
    ash_template_flag(terms, "shifted", storage->shifted);
    ash_template_count(terms, "stepped", storage->stepped);
    ash_template_count(terms, "cyclic", storage->cyclic);
}

/* A line of the template ends each of the layout's own texts. */
static void add_code(ash_template *terms, const char *name, const char *code)
{
    ash_template_set(terms, name, code);
    ashlar_text *text = &terms->values[terms->count - 1];
    if (text->length && text->data[text->length - 1] == '\n')
        text->data[--text->length] = '\0';
}

static void add_layout(ash_template *terms, const ash_storage *storage, const ashlar_layout *layout)
{
    const ashlar_layout_plan *plan = &layout->plan;
    ash_template_set(terms, "spec", layout->table.name);
    add_code(terms, "layout_code", layout->code);
    add_code(terms, "near_code", layout->near_code);
    ash_template_number(terms, "fastest", plan->order[plan->shape.rank - 1]);
    ash_template_flag(terms, "table", plan->table != NULL);
    ash_template_flag(terms, "sparse", is_sparse(layout));
    ash_template_count(terms, "value_count", count_values(storage, layout));
    ash_template_join(terms, "layout_values",
                      "    const index_t v$i = (index_t)$p_sizes.value[$i]$round_value;", "\n",
                      plan->value_count);
    ash_template_flag(terms, "parted", is_parted(storage, layout));
    ash_template_flag(terms, "based", storage->based);
    ash_template_flag(terms, "segmented", storage->segments > 1);
    ash_template_number(terms, "last", storage->segments - 1);
    ash_template_join(terms, "choose_segment", "    data = segment == $i ? $p_data$i : data;", "\n",
                      storage->segments);
    ash_template_flag(terms, "apart", layout->field_group);
    ash_template_flag(terms, "whole_fields", layout->field_group == ASH_FIELDS_WHOLE);
    ash_template_number(terms, "group", layout->field_group);
}

static size_t word_of(const ashlar_type *type, const ash_strand *strand)
{
    return ash_word_bytes(strand->item_bytes | strand->offset_bytes | type->size_bytes);
}

static void add_strands(ash_template *terms, const ashlar_type *type, bool stores)
{
    size_t words = 0;
    for (ash_strand strand = {0}; ash_type_next_strand(type, &strand);)
        words += strand.count * strand.item_bytes / word_of(type, &strand);
    ashlar_text moves = {0};
    int count = terms->count;
    for (ash_strand strand = {0}; ash_type_next_strand(type, &strand);) {
        size_t end = strand.offset_bytes + strand.count * strand.item_bytes;
        ash_template_set(terms, "unroll", words <= MAX_UNROLLED_WORDS ? "_Pragma(\"unroll\")" : "");
        ash_template_number(terms, "strand_begin", (int64_t)strand.offset_bytes);
        ash_template_number(terms, "strand_end", (int64_t)end);
        ash_template_number(terms, "item_bytes", (int64_t)strand.item_bytes);
        ash_template_set(terms, "item_word", ash_word_name(word_of(type, &strand)));
        ash_template_flag(terms, "stores", stores);
        ash_template_emit(terms, strand_source, &moves);
        ash_template_keep(terms, count);
    }
    *ash_template_term(terms, stores ? "store_strands" : "load_strands") = moves;
}

void ash_emit_storage(ash_template *terms, const ash_named_form *array, ashlar_text *text)
{
    const ash_storage *storage = &array->form->storage;
    terms->rank = storage->rank;
    ash_template_set(terms, "a", array->name);
    ash_template_join(terms, "p", storage->raw ? "$a" : ASH_USER_PREFIX "$a", "", 1);
    ash_template_number(terms, "rank", storage->rank);
    add_types(terms, array);
    add_parameters(terms, array->form);
    add_route(terms, array->form);
    add_view(terms, storage, array->layout->plan.shape.rank);
    add_layout(terms, storage, array->layout);
    for (int stores = 0; stores < 2 && array->layout->field_group; stores++)
        add_strands(terms, array->type, stores);
    ash_template_emit(terms, storage_source, text);
}
