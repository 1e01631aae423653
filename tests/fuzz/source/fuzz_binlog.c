/* The first byte chooses how positions are counted, and the rest is a script of events. */
#include "source/mysql/binlog/decoder.h"
#include "support/binlog_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    ITEMS_MAX = 4096, /* since a few compressed bytes can stand for very many */
};

typedef struct {
    BinlogDecoder *decoder;
    MyPosition reached;
    bool is_open;
    size_t items;
} Watch;

static void touch(Slice bytes)
{
    if (bytes.size > 0)
        (void)crc32_z(0, bytes.data, bytes.size);
}

static void check_rows(const BinlogRows *rows)
{
    const TableMap *map = rows->map;

    CHECK(map->serial > 0 && strlen(map->table.space) + strlen(map->table.name) < MIB);
    CHECK(rows->obstacle != NULL ? rows->obstacle->kind == ERROR_GAP : map->obstacle == NULL);
    if (rows->obstacle != NULL)
        return;
    Slice *cells = NEW_ARRAY(Slice, map->count);

    for (size_t i = 0; i < map->count; i++) {
        CHECK(strlen(map->columns[i].name) < MIB);
        for (size_t k = 0; k < map->columns[i].label_count; k++)
            touch(map->columns[i].labels[k]);
    }
    for (Reader images = reader_over(rows->images); images.left > 0;) {
        binlog_take_image(map, &images, cells);
        for (size_t i = 0; i < map->count; i++) {
            CHECK(cells[i].data == NULL || map->columns[i].size == 0 ||
                  cells[i].size == map->columns[i].size);
            touch(cells[i]);
        }
    }
    free(cells);
}

/* Within a transaction the position stays, and it never goes back. */
static void check_item(Watch *watch, const BinlogItem *item)
{
    const BinlogTransaction *transaction = binlog_decoder_transaction(watch->decoder);
    const MyPosition *position = binlog_decoder_position(watch->decoder);

    CHECK(item->kind == BINLOG_PASSED || watch->is_open == (item->kind != BINLOG_BEGIN));
    watch->is_open = item->kind == BINLOG_BEGIN || (watch->is_open && item->kind != BINLOG_END);
    CHECK(watch->is_open == (transaction != NULL));
    CHECK(my_position_covers(position, &watch->reached));
    if (watch->is_open) {
        CHECK(my_position_covers(&watch->reached, position));
        CHECK(!my_position_covers(position, &transaction->mark) && transaction->commit.id != 0);
    }
    my_position_assign(&watch->reached, position);
    if (item->kind == BINLOG_BEGIN)
        CHECK(my_is_position(transaction->mark_text));
    else if (item->kind == BINLOG_ROWS)
        check_rows(&item->rows);
    else if (item->kind == BINLOG_STATEMENT)
        touch(item->statement.sql);
    watch->items++;
}

/* The copy is of the event's own size, so that a read past it is seen. */
static bool take(Watch *watch, Slice event)
{
    uint8_t *copy = memory_zeroed(MAX_OF(event.size, 1), 1);
    BinlogItem item;
    Error err;

    if (event.size > 0)
        memcpy(copy, event.data, event.size);
    bool ok = binlog_decoder_take(watch->decoder, slice_make(copy, event.size), &item, &err);

    for (; ok; ok = binlog_decoder_go_on(watch->decoder, &item, &err)) {
        check_item(watch, &item);
        if (!binlog_decoder_has_more(watch->decoder) || watch->items >= ITEMS_MAX)
            break;
    }
    CHECK(ok || err.kind == ERROR_RETRY || (err.kind == ERROR_GAP && err.hint[0] != '\0'));
    free(copy);
    return ok && watch->items < ITEMS_MAX;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const MyPositionKind COUNTINGS[] = {MY_POSITION_GTIDS, MY_POSITION_DOMAINS,
                                               MY_POSITION_OFFSET, MY_POSITION_OFFSET};
    ScriptPlayer player = {.steps = reader_over(slice_make(data, size))};
    uint8_t choice = reader_u8(&player.steps) % COUNT_OF(COUNTINGS);
    BinlogDecoderOptions options = {
        .is_mariadb = choice % 2 == 1,
        .counting = COUNTINGS[choice],
        .event_bytes_max = 256 * KIB,
        .held_bytes_max = 256,
        .cache_folder = getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp",
    };
    Watch watch = {0};

    watch.decoder = binlog_decoder_create(&options, &watch.reached);
    while (script_play(&player) && take(&watch, buffer_slice(&player.event)))
        continue;
    binlog_decoder_free(watch.decoder);
    my_position_free(&watch.reached);
    buffer_free(&player.event);
    return 0;
}
