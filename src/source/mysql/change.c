#include "source/mysql/change.h"

#include "base/text.h"
#include "lake/cures.h"

/* The cells of a row: as it was, and as it is. */
typedef struct {
    Slice *before;
    Slice *after;
} Images;

void my_change_decoder_free(MyChangeDecoder *decoder)
{
    my_row_decoder_free(&decoder->rows);
    free(decoder->cells.items);
}

static Images make_room(MyChangeDecoder *decoder, const TableMap *map)
{
    while (decoder->cells.count < 2 * map->count)
        LIST_PUSH(&decoder->cells, (Slice){0});
    return (Images){decoder->cells.items, decoder->cells.items + map->count};
}

static bool take_row(const BinlogRows *rows, Reader *reader, Images images)
{
    if (rows->kind != ROWS_INSERT)
        binlog_take_image(rows->map, reader, images.before);
    if (rows->kind != ROWS_DELETE)
        binlog_take_image(rows->map, reader, images.after);
    return !reader->failed;
}

typedef struct {
    MyRowDecoder *rows;
    const MyTable *table;
    const MyBinding *binding;
    Images images;
    ChangeKind insert;
    ChangeKind move;
    ChangeBatch *out;
} Decoding;

static bool add_row(const Decoding *decoding, ChangeKind kind, Error *err)
{
    if (!my_row_decode(decoding->rows, decoding->binding, decoding->images.after,
                       &decoding->out->rows, err))
        return false;
    changes_end_row(decoding->out, kind);
    return true;
}

static bool remove_row(const Decoding *decoding, Error *err)
{
    ChangeBatch *out = decoding->out;

    if (!my_row_decode_old(decoding->rows, decoding->binding, decoding->images.before,
                           !out->wants_old_values, &out->rows, err))
        return false;
    changes_end_row(out, CHANGE_DELETE);
    return true;
}

static bool replace_row(const Decoding *decoding, Error *err)
{
    if (!decoding->table->has_key)
        return remove_row(decoding, err) && add_row(decoding, CHANGE_INSERT, err);
    if (my_binding_has_same_key(decoding->binding, decoding->images.before, decoding->images.after))
        return add_row(decoding, CHANGE_UPDATE, err);
    return remove_row(decoding, err) && add_row(decoding, decoding->move, err);
}

/* The lake may still have a row that a cascade has removed, and whose key is used again. */
bool my_changes_decode(MyChangeDecoder *decoder, const MyTable *table, const MyBinding *binding,
                       const BinlogRows *rows, ChangeBatch *out, Error *err)
{
    bool may_linger = table->definition.ancestor_count > 0;
    Decoding decoding = {.rows = &decoder->rows,
                         .table = table,
                         .binding = binding,
                         .images = make_room(decoder, rows->map),
                         .insert = may_linger ? CHANGE_PUT : CHANGE_INSERT,
                         .move = may_linger ? CHANGE_PUT_MOVED : CHANGE_MOVE,
                         .out = out};
    Reader reader = reader_over(rows->images);

    while (reader.left > 0 && take_row(rows, &reader, decoding.images)) {
        bool ok = rows->kind == ROWS_INSERT   ? add_row(&decoding, decoding.insert, err)
                  : rows->kind == ROWS_UPDATE ? replace_row(&decoding, err)
                                              : remove_row(&decoding, err);

        if (!ok)
            return false;
    }
    if (!reader.failed)
        return true;
    error_set(err, ERROR_GAP, "the binlog has rows of %s that do not fit its own description",
              table->base.label);
    return error_hint(err, CURE_LOG_GAP);
}

static bool is_same_cell(Slice a, Slice b)
{
    return a.data == NULL || b.data == NULL ? a.data == b.data : slice_equal(a, b);
}

/* A column that the map lacks has been renamed, and may be any. */
static bool may_change(MyChangeDecoder *decoder, const BinlogRows *rows, const char *name)
{
    const TableMap *map = rows->map;
    Images images = make_room(decoder, map);
    Reader reader = reader_over(rows->images);
    size_t column = 0;

    while (column < map->count && !text_equal_in_any_case(map->columns[column].name, name))
        column++;
    if (column == map->count)
        return true;
    while (reader.left > 0)
        if (!take_row(rows, &reader, images) ||
            !is_same_cell(images.before[column], images.after[column]))
            return true;
    return false;
}

bool my_changes_cascade(MyChangeDecoder *decoder, const MyAncestor *ancestor,
                        const BinlogRows *rows)
{
    if (rows->kind != ROWS_UPDATE)
        return rows->kind == ROWS_DELETE && ancestor->on_delete;
    for (size_t i = 0; i < ancestor->columns.count; i++)
        if (rows->obstacle != NULL || may_change(decoder, rows, ancestor->columns.items[i]))
            return true;
    return false;
}
