#include "source/mysql/binlog/maps.h"

enum {
    ENDS_STATEMENT = 0x01,
};

typedef struct {
    RowsKind kind;
    bool is_known;
    bool has_extra; /* such as the number of a partition */
    bool is_compressed;
} Layout;

static const Layout LAYOUTS[UINT8_MAX + 1] = {
    [BINLOG_EVENT_INSERT_V1] = {ROWS_INSERT, true, false, false},
    [BINLOG_EVENT_UPDATE_V1] = {ROWS_UPDATE, true, false, false},
    [BINLOG_EVENT_DELETE_V1] = {ROWS_DELETE, true, false, false},
    [BINLOG_EVENT_INSERT] = {ROWS_INSERT, true, true, false},
    [BINLOG_EVENT_UPDATE] = {ROWS_UPDATE, true, true, false},
    [BINLOG_EVENT_DELETE] = {ROWS_DELETE, true, true, false},
    [BINLOG_EVENT_PARTIAL_UPDATE] = {ROWS_UPDATE, true, true, false},
    [BINLOG_EVENT_COMPRESSED_INSERT_V1] = {ROWS_INSERT, true, false, true},
    [BINLOG_EVENT_COMPRESSED_UPDATE_V1] = {ROWS_UPDATE, true, false, true},
    [BINLOG_EVENT_COMPRESSED_DELETE_V1] = {ROWS_DELETE, true, false, true},
    [BINLOG_EVENT_COMPRESSED_INSERT] = {ROWS_INSERT, true, true, true},
    [BINLOG_EVENT_COMPRESSED_UPDATE] = {ROWS_UPDATE, true, true, true},
    [BINLOG_EVENT_COMPRESSED_DELETE] = {ROWS_DELETE, true, true, true},
};

static const Error LACKS_COLUMNS = {
    .kind = ERROR_GAP,
    .message = "the binlog has rows without some of their columns, from a session whose "
               "binlog_row_image was not FULL",
    .hint = "keep binlog_row_image at FULL in all sessions" THEN_MEND_GAP,
};

static const Error HAS_PARTIAL_JSON = {
    .kind = ERROR_GAP,
    .message = "the binlog has partial updates, from a session whose binlog_row_value_options was "
               "PARTIAL_JSON",
    .hint = "keep binlog_row_value_options empty in all sessions" THEN_MEND_GAP,
};

bool binlog_is_rows_event(uint8_t type)
{
    return LAYOUTS[type].is_known;
}

/* Takes the bitmap of an image's columns, and returns whether it has them all. */
static bool take_columns(Reader *body, uint64_t count)
{
    Slice whole = reader_slice(body, count / 8);
    unsigned present = count % 8 > 0 ? reader_u8(body) | 0xFFU << count % 8 : 0xFF;

    for (size_t i = 0; i < whole.size; i++)
        present &= whole.data[i];
    return (present & 0xFF) == 0xFF;
}

bool binlog_rows_read(const BinlogEvent *event, BinlogMaps *maps, BinlogExpander *expander,
                      BinlogRows *out, Error *err)
{
    const Layout *layout = &LAYOUTS[event->type];
    Reader body = reader_over(event->body);
    const TableMap *map = binlog_maps_find(maps, binlog_take_number(&body, BINLOG_TABLE_ID_SIZE));

    if ((binlog_take_number(&body, 2) & ENDS_STATEMENT) != 0)
        binlog_maps_end_statement(maps);
    if (layout->has_extra)
        (void)reader_slice(&body, binlog_take_number(&body, 2) - 2); /* its size counts itself */
    uint64_t count = my_take_packed(&body);
    bool is_whole = take_columns(&body, count);

    if (layout->kind == ROWS_UPDATE)
        is_whole &= take_columns(&body, count);
    *out = (BinlogRows){.kind = layout->kind, .images = reader_slice(&body, body.left)};
    if (body.failed)
        return binlog_malformed(err, "an event of rows");
    /* One with no bytes may only end a statement, or have an image with none of the columns. */
    if (out->images.size == 0 && (map == NULL || is_whole))
        return true;
    if (map == NULL)
        return binlog_gap(err, "some rows come without a description of their table");
    if (map->obstacle == NULL && count != map->count)
        return binlog_gap(err, "some rows have other columns than the description of their table");
    out->map = map;
    out->obstacle = map->obstacle != NULL                        ? map->obstacle
                    : !is_whole                                  ? &LACKS_COLUMNS
                    : event->type == BINLOG_EVENT_PARTIAL_UPDATE ? &HAS_PARTIAL_JSON
                                                                 : NULL;
    return !layout->is_compressed || out->obstacle != NULL ||
           binlog_expand_tail(expander, &out->images, err);
}

void binlog_take_image(const TableMap *map, Reader *images, Slice *cells)
{
    Reader reader = *images; /* a copy stays in registers while the cells are written */
    Slice nulls = reader_slice(&reader, (map->count + 7) / 8);

    for (size_t i = 0; i < map->count; i++) {
        const BinlogColumn *column = &map->columns[i];

        if (UNLIKELY(nulls.size == 0) || binlog_has_bit(nulls, i))
            cells[i] = (Slice){0};
        else if (column->size > 0)
            cells[i] = reader_slice(&reader, column->size);
        else
            cells[i] = reader_slice(&reader, binlog_take_number(&reader, column->prefix_size));
    }
    *images = reader;
}
