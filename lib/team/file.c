/* One file that a team reads or writes together, a chunk of each rank's piece at a time. */
#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/io/cells.h"
#include "lib/io/draft.h"
#include "lib/io/system.h"
#include "lib/team/team.h"

#include <inttypes.h>
#include <stdio.h>

/* Where a rank's piece lies in the file. */
typedef struct placing {
    ash_team *team;
    const ashlar_shape *shape;
    ashlar_box piece;
    bool fortran;
    size_t header_bytes;
    size_t item_bytes;
} placing;

/* Ranks have different numbers of chunks, and those that are done take part with none. */
static ashlar_status take_round(ash_team *team, const ash_file_box *box, void *data, bool *any)
{
    uint64_t wanted = box->item_bytes;
    *any = false;
    ASH_TRY(team->link->maximum(team, &wanted, 1));
    *any = wanted != 0;
    return *any ? team->link->move(team, box, data) : ASHLAR_OK;
}

static ashlar_status move_chunk(void *user, const ashlar_box *chunk, int plane, void *data,
                                size_t bytes)
{
    (void)bytes;
    const placing *place = user;
    ash_file_box box = {place->header_bytes, place->item_bytes, place->shape->rank};
    int64_t pitch_bytes = (int64_t)place->item_bytes;
    for (int i = box.rank - 1; i >= 0; i--) {
        int axis = place->fortran ? box.rank - 1 - i : i;
        box.extent[i] = chunk->extent[axis];
        box.pitch_bytes[i] = pitch_bytes;
        box.offset_bytes +=
            (uint64_t)((place->piece.origin[axis] + chunk->origin[axis]) * pitch_bytes);
        pitch_bytes *= place->shape->extent[axis];
    }
    box.offset_bytes += (uint64_t)(plane * pitch_bytes);
    bool any = false;
    return take_round(place->team, &box, data, &any);
}

/* Reads from `input`, or with none writes. */
static ashlar_status move_pieces(placing *place, ashlar_array *array, const char *path,
                                 const ash_input_file *input)
{
    ash_team *team = place->team;
    place->shape = &array->part.view.shape;
    place->piece = ash_part_held(&array->part);
    ashlar_array own = {
        .part = {array->part.store, ash_view_crop(&array->part.view, &place->piece)}};
    ASH_TRY(ash_team_agree(team, team->link->open(team, path, !input)));
    ash_error error = {0};
    ash_channel channel = {move_chunk, place};
    ash_error_keep(&error, input ? ash_file_decode(input, &own, &channel)
                                 : ash_file_encode(&own, &channel));
    for (bool any = true; any;)
        ash_error_keep(&error, take_round(team, &(ash_file_box){0}, NULL, &any));
    ash_error_keep(&error, team->link->close(team));
    return ash_team_conclude(team, &error);
}

static ashlar_status read_params(const char *path, const ashlar_file_params *params,
                                 ashlar_file_params *ours)
{
    ASH_NEED(path);
    ASH_TRY(ASH_READ_PARAMS(ours, params));
    if (ours->map)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "a team cannot map a file");
    return ASHLAR_OK;
}

static ashlar_status open_input(ash_input_file *input, const char *path,
                                const ashlar_array_params *wanted, const ashlar_file_params *params)
{
    ashlar_file_params ours;
    ASH_TRY(read_params(path, params, &ours));
    return ash_name_file(ash_input_file_open(input, path, wanted, &ours, false), path);
}

static ashlar_status read_input(ash_team *team, const ash_input_file *input, const char *path,
                                ashlar_array *array)
{
    const ash_npy_header *header = &input->header;
    ASH_TRY(ash_team_agree_on(team, ASHLAR_OK, "the cells of %.800s from byte %zu (%016" PRIx64 ")",
                              path, header->bytes, ash_team_digest(header->fortran, &array->part)));
    placing place = {team, .fortran = header->fortran, header->bytes, input->item_bytes};
    return ash_name_file(move_pieces(&place, array, path, input), path);
}

ashlar_status ash_team_load(ash_team *team, const char *path,
                            const ashlar_array_params *array_params,
                            const ashlar_file_params *params, ashlar_array **array)
{
    ash_input_file input = {.descriptor = -1};
    ashlar_array_params wanted;
    ashlar_status status = ASH_READ_PARAMS(&wanted, array_params);
    if (status == ASHLAR_OK)
        status = open_input(&input, path, &wanted, params);
    status = ash_team_agree(team, status);
    wanted.type = input.type;
    wanted.shape = input.shape;
    if (array)
        *array = NULL;
    if (status == ASHLAR_OK)
        status = ash_team_create(team, &wanted, array);
    if (status == ASHLAR_OK && array &&
        (status = read_input(team, &input, path, *array)) != ASHLAR_OK) {
        ashlar_array_release(*array);
        *array = NULL;
    }
    ash_input_file_close(&input);
    return status;
}

ashlar_status ash_team_read(ash_team *team, ashlar_array *array, const char *path,
                            const ashlar_file_params *params)
{
    ash_input_file input = {.descriptor = -1};
    ashlar_status status = ash_team_check(team, array);
    if (status == ASHLAR_OK) {
        ashlar_array_params wanted = {.type = array->part.store->type,
                                      .shape = array->part.view.shape};
        status = open_input(&input, path, &wanted, params);
    }
    status = ash_team_agree(team, status);
    if (status == ASHLAR_OK)
        status = read_input(team, &input, path, array);
    ash_input_file_close(&input);
    return status;
}

/* What the first rank tells the others of the draft that it has begun. */
typedef struct begun {
    size_t header_bytes;
    char name[PATH_MAX];
} begun;

static ashlar_status begin_draft(ash_draft *draft, const ash_part *part, const char *path, bool raw,
                                 begun *news)
{
    ASH_TRY(ash_draft_open(draft, path, true));
    snprintf(news->name, sizeof news->name, "%s", draft->name);
    return ash_draft_begin(draft, part->store->type, &part->view.shape, raw, &news->header_bytes);
}

static ashlar_status write_draft(ash_team *team, ash_draft *draft, ashlar_array *array,
                                 const char *path, bool raw)
{
    bool first = team->rank == 0;
    begun news = {0};
    ASH_TRY(ash_team_agree(team,
                           first ? begin_draft(draft, &array->part, path, raw, &news) : ASHLAR_OK));
    ASH_TRY(team->link->broadcast(team, &news, sizeof news, 0));
    placing place = {team, .header_bytes = news.header_bytes,
                     ash_file_cell_bytes(array->part.store->type)};
    ASH_TRY(move_pieces(&place, array, news.name, NULL));
    return ash_team_agree(team, first ? ash_draft_commit(draft) : ASHLAR_OK);
}

ashlar_status ash_team_save(ash_team *team, ashlar_array *array, const char *path,
                            const ashlar_file_params *params)
{
    ashlar_file_params ours = {0};
    ashlar_status status = ash_team_check(team, array);
    if (status == ASHLAR_OK)
        status = read_params(path, params, &ours);
    if (status == ASHLAR_OK)
        status = ash_file_check_writing(&ours);
    if (status != ASHLAR_OK)
        return ash_team_agree(team, status);
    ASH_TRY(ash_team_agree_on(team, status, "a save to %.800s (%016" PRIx64 ")", path,
                              ash_team_digest(ours.raw, &array->part)));
    ash_draft draft = {.descriptor = -1};
    status = write_draft(team, &draft, array, path, ours.raw);
    ash_draft_close(&draft);
    return ash_name_file(status, path);
}
