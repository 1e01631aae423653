/* A table is a series of pieces, each above one bound and up to the next, and read by one
 * statement. A chunk is one piece. The last takes all that are left, since the number of chunks
 * comes from an estimate. */
#include "source/mysql/copy/ranges.h"

#include <inttypes.h>

#include "base/thread.h"
#include "source/mysql/copy/fingerprint.h"
#include "source/mysql/copy/key.h"
#include "source/mysql/quote.h"

/* Small enough that a statement takes a fraction of a second, and that readers end together. */
#define PIECE_BYTES (16 * MIB)

enum {
    PIECE_ROWS_MAX = 200000,
    PIECE_ROWS_MIN = 4096, /* unless they are large */
    PIECES_WANTED = 8,
    CHUNKS_MAX = 1 << 20,
    DENSE_SPREAD_MAX = 4, /* values of a dense key for each row */
};

struct MyRanges {
    const MyDefinition *definition;
    const char *sql_name;
    const char *fingerprint;
    uint64_t bytes;
    uint64_t piece_rows;
    size_t chunk_count;

    Mutex mutex; /* over the rest, while there are readers */
    Arena arena;
    MyKey key;
    bool has_read_key;
    LIST(MyBound) bounds; /* the top of each piece but the last */
    bool has_all_bounds;
    bool is_counted; /* the bounds are of rows, and not from arithmetic */
};

typedef struct {
    MyBound low;
    MyBound high;
    bool exists;
} Piece;

static uint64_t number_of(const MyRows *row, size_t column)
{
    return strtoull(my_cell_text(row, 0, column), NULL, 10);
}

/* Left to itself MySQL answers with figures that are up to a day old. */
static bool estimate(const MyServer *server, MyConnection *connection, MyRanges *ranges,
                     uint64_t *row_count, Error *err)
{
    MyName table = ranges->definition->table;
    Arena arena = {0};
    MyRows size;
    bool ok = (server->flavor != MY_FLAVOR_MYSQL ||
               my_execute(connection, err, "set session information_schema_stats_expiry = 0")) &&
              my_query(connection, &arena, 2, &size, err,
                       "select table_rows, data_length from information_schema.tables"
                       " where table_schema = %s and table_name = %s",
                       my_quote_text(&arena, table.space), my_quote_text(&arena, table.name));

    *row_count = ok && size.count > 0 ? number_of(&size, 0) : 0;
    ranges->bytes = ok && size.count > 0 ? number_of(&size, 1) : 0;
    arena_free(&arena);
    return ok;
}

static uint64_t choose_piece_rows(uint64_t row_count, uint64_t bytes)
{
    uint64_t row_bytes = row_count > 0 ? bytes / row_count : 0;
    uint64_t most = MIN_OF(PIECE_BYTES / (row_bytes + 1) + 1, PIECE_ROWS_MAX);

    return MIN_OF(MAX_OF(row_count / PIECES_WANTED, PIECE_ROWS_MIN), most);
}

static bool read_key(MyRanges *ranges, MyConnection *connection, Error *err)
{
    if (ranges->has_read_key)
        return true;
    if (!my_key_read(connection, ranges->definition, &ranges->arena, &ranges->key, err))
        return false;
    ranges->has_read_key = true;
    ranges->has_all_bounds = ranges->key.count == 0;
    return true;
}

/* A piece of so many values has at most as many rows. A negative one wraps, which keeps distances.
 */
static void cut_evenly(MyRanges *ranges, uint64_t least, uint64_t span)
{
    bool is_unsigned = ranges->key.parts[0].column->type.is_unsigned;

    ranges->chunk_count = span / ranges->piece_rows + 1;
    for (size_t i = 1; i < ranges->chunk_count; i++) {
        const char **bound = ARENA_NEW(&ranges->arena, const char *);
        uint64_t top = least + i * ranges->piece_rows - 1;

        *bound = is_unsigned ? arena_printf(&ranges->arena, "%" PRIu64, top)
                             : arena_printf(&ranges->arena, "%" PRId64, (int64_t)top);
        LIST_PUSH(&ranges->bounds, bound);
    }
    ranges->has_all_bounds = true;
    ranges->is_counted = false;
}

static bool cut(MyRanges *ranges, MyConnection *connection, uint64_t row_count, Error *err)
{
    const MyKey *key = &ranges->key;
    MyRows ends;

    if (!read_key(ranges, connection, err))
        return false;
    if (key->count == 0)
        return true;
    /* With some to spare: those past the end are empty, and too few would burden the last. */
    uint64_t pieces = row_count / ranges->piece_rows;

    ranges->chunk_count = MIN_OF(pieces + pieces / 4 + 1, CHUNKS_MAX);
    if (key->count > 1 || !key->is_unique || key->parts[0].column->type.kind != MYSQL_INTEGER)
        return true;
    if (!my_query_row(connection, &ranges->arena, 2, &ends, err, "select min(%s), max(%s) from %s",
                      key->parts[0].sql_name, key->parts[0].sql_name, ranges->sql_name))
        return false;
    uint64_t span = number_of(&ends, 1) - number_of(&ends, 0);

    if (span / DENSE_SPREAD_MAX < row_count && span / ranges->piece_rows < CHUNKS_MAX)
        cut_evenly(ranges, number_of(&ends, 0), span);
    return true;
}

bool my_ranges_plan(const MyServer *server, MyConnection *connection,
                    const MyDefinition *definition, MyRanges **out, Error *err)
{
    MyRanges *ranges = NEW(MyRanges);
    Arena *arena = &ranges->arena;
    uint64_t row_count;

    *ranges = (MyRanges){.definition = definition, .chunk_count = 1, .is_counted = true};
    mutex_init(&ranges->mutex);
    ranges->sql_name = my_quote_table(arena, definition->table);
    bool ok =
        estimate(server, connection, ranges, &row_count, err) &&
        (server->options->wants_stream || my_fingerprint_take(server, connection, definition->table,
                                                              arena, &ranges->fingerprint, err));

    ranges->piece_rows = choose_piece_rows(row_count, ranges->bytes);
    if (ok && row_count > ranges->piece_rows && !cut(ranges, connection, row_count, err))
        ok = !my_is_lost(connection, err);
    if (!ok) {
        my_ranges_free(ranges);
        return false;
    }
    *out = ranges;
    return true;
}

void my_ranges_free(MyRanges *ranges)
{
    if (ranges == NULL)
        return;
    mutex_destroy(&ranges->mutex);
    arena_free(&ranges->arena);
    free(ranges->bounds.items);
    free(ranges);
}

const MyDefinition *my_ranges_definition(const MyRanges *ranges)
{
    return ranges->definition;
}

size_t my_ranges_count(const MyRanges *ranges)
{
    return ranges->chunk_count;
}

uint64_t my_ranges_bytes(const MyRanges *ranges)
{
    return ranges->bytes;
}

const char *my_ranges_sql_name(const MyRanges *ranges)
{
    return ranges->sql_name;
}

const char *my_ranges_fingerprint(const MyRanges *ranges)
{
    return ranges->fingerprint;
}

static bool add_bound(MyRanges *ranges, MyConnection *connection, Error *err)
{
    MyBound last = ranges->bounds.count > 0 ? ranges->bounds.items[ranges->bounds.count - 1] : NULL;
    MyBound next;

    if (!my_key_seek(&ranges->key, connection, ranges->sql_name, last, ranges->piece_rows,
                     &ranges->arena, &next, err))
        return false;
    if (next != NULL)
        LIST_PUSH(&ranges->bounds, next);
    ranges->has_all_bounds = next == NULL;
    return true;
}

static bool find_piece(MyRanges *ranges, MyConnection *connection, size_t index, Piece *out,
                       Error *err)
{
    mutex_lock(&ranges->mutex);
    bool ok = read_key(ranges, connection, err);

    while (ok && !ranges->has_all_bounds && ranges->bounds.count <= index)
        ok = add_bound(ranges, connection, err);
    *out = (Piece){.exists = index <= ranges->bounds.count};
    if (out->exists && index > 0)
        out->low = ranges->bounds.items[index - 1];
    if (index < ranges->bounds.count)
        out->high = ranges->bounds.items[index];
    mutex_unlock(&ranges->mutex);
    return ok;
}

/* Reads the rest of a result that we have failed in, so that the connection can go on. */
static void skip_rows(MyConnection *connection, Error *err)
{
    const Slice *cells;
    Error loss;

    if (err->kind == ERROR_RETRY || err->kind == ERROR_CANCELLED)
        return;
    while (my_scan_next(connection, &cells, &loss))
        if (cells == NULL)
            return;
    if (my_is_lost(connection, &loss))
        *err = loss;
}

static bool receive_rows(MyConnection *connection, const MyScan *scan, uint64_t *count, Error *err)
{
    const Slice *cells;

    for (*count = 0; my_scan_next(connection, &cells, err); ++*count) {
        if (cells == NULL)
            return true;
        if (!scan->on_row(scan->context, cells, err)) {
            skip_rows(connection, err);
            break;
        }
    }
    return false;
}

/* The count proves that the server has compared with the bounds just as its index orders them. */
static bool read_piece(const MyRanges *ranges, MyConnection *connection, const Piece *piece,
                       const MyScan *scan, Error *err)
{
    Buffer sql = {0};
    uint64_t count;

    buffer_printf(&sql, "select %s from %s", scan->expressions, ranges->sql_name);
    my_key_append_range(&ranges->key, piece->low, piece->high, &sql);
    bool ok = my_scan_begin(connection, buffer_text(&sql), scan->width, err) &&
              receive_rows(connection, scan, &count, err);

    buffer_free(&sql);
    if (!ok || !ranges->is_counted)
        return ok;
    bool is_right = piece->high == NULL     ? ranges->key.count == 0 || count < ranges->piece_rows
                    : ranges->key.is_unique ? count == ranges->piece_rows
                                            : count >= ranges->piece_rows;

    if (is_right)
        return true;
    error_set(err, ERROR_CONFLICT, "a range of its key does not have the rows that were counted");
    return error_hint(err, "if it was not altered meanwhile, run CHECK TABLE on it");
}

bool my_ranges_read(MyRanges *ranges, MyConnection *connection, size_t chunk, const MyScan *scan,
                    Error *err)
{
    size_t index = chunk;
    Piece piece;

    do {
        if (!find_piece(ranges, connection, index++, &piece, err) ||
            (piece.exists && !read_piece(ranges, connection, &piece, scan, err)))
            return false;
    } while (piece.high != NULL && chunk + 1 == ranges->chunk_count);
    return true;
}
