#include "source/mysql/binlog/maps.h"

#include <xxhash.h>

#define KEPT_BYTES_MAX (32 * MIB) /* and one statement may add as much again */
#define MAP_BYTES_MAX (16 * MIB)

enum {
    BUCKET_COUNT = 4096,
};

typedef struct Kept {
    TableMap map;
    Slice bytes;
    struct Kept *next; /* in its bucket */
} Kept;

typedef struct {
    uint64_t id;
    const TableMap *map;
} Use;

struct BinlogMaps {
    bool is_mariadb;
    Arena arena;
    size_t bytes; /* that it has taken */
    size_t count;
    uint64_t serial;
    LIST(Use) uses;
    Kept *buckets[BUCKET_COUNT];
};

BinlogMaps *binlog_maps_create(bool is_mariadb)
{
    BinlogMaps *maps = NEW(BinlogMaps);

    maps->is_mariadb = is_mariadb;
    return maps;
}

void binlog_maps_free(BinlogMaps *maps)
{
    if (maps == NULL)
        return;
    arena_free(&maps->arena);
    free(maps->uses.items);
    free(maps);
}

/* Those that are still in use come again, and are soon read anew. */
static void forget_all(BinlogMaps *maps)
{
    arena_reset(&maps->arena);
    memset(maps->buckets, 0, sizeof maps->buckets);
    maps->bytes = 0;
    maps->count = 0;
}

static const Kept *keep(BinlogMaps *maps, Kept **bucket, Slice bytes)
{
    Kept *kept = ARENA_NEW(&maps->arena, Kept);

    kept->bytes = arena_slice(&maps->arena, bytes);
    if (!binlog_map_read(kept->bytes, maps->is_mariadb, &maps->arena, &kept->map))
        return NULL;
    kept->map.slot = maps->count++;
    kept->map.serial = ++maps->serial;
    kept->next = *bucket;
    *bucket = kept;
    maps->bytes = arena_size(&maps->arena);
    return kept;
}

bool binlog_maps_take(BinlogMaps *maps, Slice body, Error *err)
{
    Reader reader = reader_over(body);
    uint64_t id = binlog_take_number(&reader, BINLOG_TABLE_ID_SIZE);

    (void)reader_slice(&reader, 2); /* flags */
    Slice bytes = reader_slice(&reader, reader.left);

    if (maps->uses.count == 0 &&
        (maps->count >= BINLOG_MAPS_KEPT_MAX || maps->bytes > KEPT_BYTES_MAX))
        forget_all(maps);
    if (maps->uses.count == BINLOG_STATEMENT_MAPS_MAX || maps->bytes > 2 * KEPT_BYTES_MAX ||
        bytes.size > MAP_BYTES_MAX)
        return binlog_gap(err, "a statement describes more tables and labels than walberg holds");
    Kept **bucket = &maps->buckets[XXH3_64bits(bytes.data, bytes.size) % BUCKET_COUNT];
    const Kept *kept = *bucket;

    while (kept != NULL && !slice_equal(kept->bytes, bytes))
        kept = kept->next;
    if (kept == NULL && (kept = keep(maps, bucket, bytes)) == NULL)
        return binlog_malformed(err, "the name of a table");
    LIST_PUSH(&maps->uses, (Use){id, &kept->map});
    return true;
}

const TableMap *binlog_maps_find(const BinlogMaps *maps, uint64_t id)
{
    for (size_t i = maps->uses.count; i-- > 0;)
        if (maps->uses.items[i].id == id)
            return maps->uses.items[i].map;
    return NULL;
}

void binlog_maps_end_statement(BinlogMaps *maps)
{
    maps->uses.count = 0;
}
