#include "pipeline/ahead.h"

#include <jansson.h>
#include <xxhash.h>

#include "base/buffer.h"

enum {
    LAYOUT_VERSION = 1
};

static bool parse_record(json_t *json, Ahead *out)
{
    json_int_t table;
    json_int_t digest;
    json_int_t number;
    json_int_t expires_ms;

    if (json_unpack(json, "[IIII!]", &table, &digest, &number, &expires_ms) != 0)
        return false;
    LIST_PUSH(out, (AheadRecord){(uint64_t)table, (uint64_t)digest, number, expires_ms});
    return true;
}

bool ahead_parse(const char *text, Ahead *out, Error *err)
{
    json_t *root = json_loads(text, 0, NULL);
    const json_t *records = json_object_get(root, "records");
    bool ok = json_integer_value(json_object_get(root, "version")) == LAYOUT_VERSION &&
              json_is_array(records) && json_array_size(records) <= AHEAD_RECORDS_MAX;

    for (size_t i = 0; ok && i < json_array_size(records); i++)
        ok = parse_record(json_array_get(records, i), out);
    json_decref(root);
    return ok || error_set(err, ERROR_DECISION, "it is damaged, or from a newer walberg");
}

char *ahead_format(const Ahead *ahead)
{
    json_t *records = memory_require(json_array());

    for (size_t i = ahead->count - MIN_OF(ahead->count, AHEAD_RECORDS_MAX); i < ahead->count; i++) {
        const AheadRecord *record = &ahead->items[i];
        json_t *json = json_pack("[IIII]", (json_int_t)record->table, (json_int_t)record->digest,
                                 (json_int_t)record->number, (json_int_t)record->expires_ms);

        CHECK(json_array_append_new(records, memory_require(json)) == 0);
    }
    json_t *root =
        memory_require(json_pack("{si so}", "version", LAYOUT_VERSION, "records", records));
    char *text = memory_require(json_dumps(root, JSON_COMPACT));

    json_decref(root);
    return text;
}

static uint64_t key_of(const char *table)
{
    return XXH3_64bits(table, strlen(table));
}

/* The position and the words of the cause may differ in a replay, so they are left out. */
static uint64_t digest_of(const SchemaChange *change)
{
    const char *texts[] = {schema_change_kind_name(change->kind), change->column, change->old_value,
                           change->new_value};
    Buffer bytes = {0};

    buffer_append_zigzag(&bytes, change->field_id);
    buffer_append_zigzag(&bytes, change->old_field_id);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        buffer_append_text(&bytes, texts[i] != NULL ? texts[i] : "");
        buffer_append_byte(&bytes, 0);
    }
    uint64_t digest = XXH3_64bits(bytes.data, bytes.size);

    buffer_free(&bytes);
    return digest;
}

void ahead_settle(Ahead *ahead, const char *table, int64_t next_number)
{
    uint64_t key = key_of(table);
    size_t kept = 0;

    for (size_t i = 0; i < ahead->count; i++) {
        AheadRecord record = ahead->items[i];

        if (record.table != key || record.expires_ms != 0 || record.number >= next_number)
            ahead->items[kept++] = record;
    }
    ahead->count = kept;
}

void ahead_expire(Ahead *ahead, int64_t now_ms)
{
    size_t kept = 0;

    for (size_t i = 0; i < ahead->count; i++)
        if (ahead->items[i].expires_ms == 0 || ahead->items[i].expires_ms > now_ms)
            ahead->items[kept++] = ahead->items[i];
    ahead->count = kept;
}

static AheadRecord *find_passed_over(const Ahead *ahead, const AheadRecord *like)
{
    for (size_t i = 0; i < ahead->count; i++) {
        AheadRecord *record = &ahead->items[i];

        if (record->table == like->table && record->digest == like->digest &&
            record->expires_ms != 0)
            return record;
    }
    return NULL;
}

void ahead_admit(Ahead *ahead, const char *table, int64_t first_number,
                 const SchemaChanges *changes, int64_t now_ms, bool *is_new)
{
    uint64_t key = key_of(table);

    ahead_settle(ahead, table, first_number);
    for (size_t i = 0; i < ahead->count; i++)
        if (ahead->items[i].table == key && ahead->items[i].expires_ms == 0)
            ahead->items[i].expires_ms = now_ms + AHEAD_LIFE_MS;

    for (size_t i = 0; i < changes->count; i++) {
        AheadRecord record = {key, digest_of(&changes->items[i]), first_number + (int64_t)i, 0};
        AheadRecord *earlier = find_passed_over(ahead, &record);

        is_new[i] = earlier == NULL;
        if (earlier != NULL)
            *earlier = record;
        else
            LIST_PUSH(ahead, record);
    }
}
