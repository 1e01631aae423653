#include "lake/iceberg/index/key.h"

#include <xxhash.h>

enum {
    EXACT_SPELLING_MAX = sizeof(Key) - 1,
    HASHED_BIT = 0x80,
    SPELLING_BUFFER_SIZE = 1024,
};

/* A key's bytes so far. What does not fit goes into the hash, so a large value is never copied. */
typedef struct {
    uint8_t bytes[SPELLING_BUFFER_SIZE];
    size_t size;
    uint64_t seed;
    XXH3_state_t *overflow;
    bool has_overflowed;
} Spelling;

static uint64_t define(const Schema *fields, uint64_t seed)
{
    uint64_t definition = seed;

    for (size_t i = 0; i < fields->count; i++) {
        const Field *field = &fields->fields[i];
        /* A decimal's digits matter only by its width, so most widenings keep the index. */
        int32_t width = (int32_t)type_width(type_element(field->type));
        const int32_t facts[] = {field->id,         (int32_t)field->type.kind, width,
                                 field->type.scale, field->type.is_list,       field->required};

        definition = XXH3_64bits_withSeed(facts, sizeof facts, definition);
        if (field->type.members != NULL)
            definition = define(field->type.members, definition);
    }
    return definition;
}

void key_codec_init(KeyCodec *codec, const Schema *schema, uint64_t seed)
{
    size_t total_width = 0;

    *codec = (KeyCodec){.fields.fields = NEW_ARRAY(Field, schema->count),
                        .columns = NEW_ARRAY(size_t, schema->count),
                        .is_multiset = !schema_has_key(schema),
                        .is_packed = true,
                        .seed = seed};
    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];
        size_t width = type_width(field->type);

        if (!field->is_key && !codec->is_multiset)
            continue;
        codec->columns[codec->fields.count] = i;
        codec->fields.fields[codec->fields.count++] = *field;
        total_width += width;
        if (width == 0 || !field->required || total_width > sizeof(Key))
            codec->is_packed = false;
    }
    codec->definition = define(&codec->fields, seed);
}

void key_codec_free(KeyCodec *codec)
{
    free(codec->fields.fields);
    free(codec->columns);
}

static Key key_of_number(Uint128 number)
{
    return (Key){(uint64_t)(number >> 64), (uint64_t)number};
}

static Key key_of_bytes(const uint8_t *bytes)
{
    Key key;

    memcpy(&key, bytes, sizeof key);
    return (Key){__builtin_bswap64(key.high), __builtin_bswap64(key.low)};
}

/* A value of 1, 4 or 8 bytes as a number of that size. Flipping the sign puts negatives first. */
static inline uint64_t narrow_number(const Column *column, size_t row)
{
    if (column->width == sizeof(uint64_t)) {
        uint64_t bits = (uint64_t)column_int64(column, row);

        if (column->type.kind == TYPE_DOUBLE && (bits & INT64_MAX) > UINT64_C(0x7FF) << 52)
            bits = INT64_MAX;
        return bits ^ UINT64_C(1) << 63;
    }
    if (column->width == sizeof(uint32_t)) {
        uint32_t bits = (uint32_t)column_int32(column, row);

        if (column->type.kind == TYPE_FLOAT && (bits & INT32_MAX) > UINT32_C(0xFF) << 23)
            bits = INT32_MAX;
        return bits ^ UINT32_C(1) << 31;
    }
    return column->values.data[row];
}

static Key wide_key(const Column *column, size_t row)
{
    const uint8_t *bytes = column_bytes(column, row).data;
    Uint128 number;

    if (column->type.kind == TYPE_UUID)
        return key_of_bytes(bytes);
    memcpy(&number, bytes, sizeof number);
    return key_of_number(number ^ (Uint128)1 << 127);
}

static void pack(const KeyCodec *codec, const Batch *batch, KeyEntry *entries, size_t count)
{
    for (size_t field = 0; field < codec->fields.count; field++) {
        const Column column = batch->columns[codec->columns[field]];

        for (KeyEntry *entry = entries; entry < entries + count; entry++) {
            if (column.width == sizeof(Key))
                entry->key = wide_key(&column, entry->row);
            else if (field == 0)
                entry->key = (Key){0, narrow_number(&column, entry->row)};
            else
                entry->key = key_of_number(key_number(entry->key) << (8 * column.width) |
                                           narrow_number(&column, entry->row));
        }
    }
}

static void overflow(Spelling *spelling, Slice more)
{
    if (spelling->overflow == NULL) {
        spelling->overflow = memory_require(XXH3_createState());
        /* A seeded reset reads the state's last seed, which only a plain reset sets first. */
        (void)XXH3_128bits_reset(spelling->overflow);
    }
    if (!spelling->has_overflowed)
        (void)XXH3_128bits_reset_withSeed(spelling->overflow, spelling->seed);
    spelling->has_overflowed = true;
    (void)XXH3_128bits_update(spelling->overflow, spelling->bytes, spelling->size);
    spelling->size = 0;
    if (more.size > 0)
        (void)XXH3_128bits_update(spelling->overflow, more.data, more.size);
}

static inline void spell_bytes(Spelling *spelling, Slice bytes)
{
    if (UNLIKELY(bytes.size > sizeof spelling->bytes - spelling->size)) {
        overflow(spelling, bytes);
    } else if (bytes.size > 0) {
        memcpy(spelling->bytes + spelling->size, bytes.data, bytes.size);
        spelling->size += bytes.size;
    }
}

static inline void spell_byte(Spelling *spelling, uint8_t byte)
{
    spell_bytes(spelling, slice_make(&byte, 1));
}

static void spell_size(Spelling *spelling, size_t size)
{
    for (; size >= 0x80; size >>= 7)
        spell_byte(spelling, (uint8_t)(size | 0x80));
    spell_byte(spelling, (uint8_t)size);
}

/* The last value of a key ends where the spelling does, so it needs no size. */
static void spell_value(Spelling *spelling, const Column *column, size_t row, bool required,
                        bool is_last)
{
    if (!required) {
        spell_byte(spelling, (uint8_t)column_state(column, row));
        if (column_state(column, row) != VALUE_PRESENT)
            return;
    }
    if (column->elements != NULL) {
        spell_size(spelling, column_end(column, row) - column_start(column, row));
        for (size_t at = column_start(column, row); at < column_end(column, row); at++)
            spell_value(spelling, column->elements, at, false, false);
    } else if (column->members != NULL) {
        for (size_t i = 0; i < column->member_count; i++)
            spell_value(spelling, &column->members[i], row, false, false);
    } else if (column->width > 0 && column->width <= sizeof(uint64_t)) {
        uint64_t number = narrow_number(column, row);

        spell_bytes(spelling, slice_make(&number, column->width));
    } else {
        Slice bytes = column_bytes(column, row);

        if (column->width == 0 && !is_last)
            spell_size(spelling, bytes.size);
        spell_bytes(spelling, bytes);
    }
}

static Key end_spelling(Spelling *spelling)
{
    XXH128_hash_t hash;

    if (spelling->has_overflowed) {
        overflow(spelling, (Slice){0});
        hash = XXH3_128bits_digest(spelling->overflow);
    } else if (spelling->size > EXACT_SPELLING_MAX) {
        hash = XXH3_128bits_withSeed(spelling->bytes, spelling->size, spelling->seed);
    } else {
        memset(spelling->bytes + spelling->size, 0, sizeof(Key));
        spelling->bytes[EXACT_SPELLING_MAX] = (uint8_t)spelling->size;
        return key_of_bytes(spelling->bytes);
    }
    return (Key){hash.high64, hash.low64 | HASHED_BIT};
}

static void spell(const KeyCodec *codec, const Batch *batch, KeyEntry *entries, size_t count)
{
    Spelling spelling = {.seed = codec->seed};

    for (KeyEntry *entry = entries; entry < entries + count; entry++) {
        spelling.size = 0;
        spelling.has_overflowed = false;
        for (size_t field = 0; field < codec->fields.count; field++)
            spell_value(&spelling, &batch->columns[codec->columns[field]], entry->row,
                        codec->fields.fields[field].required, field + 1 == codec->fields.count);
        entry->key = end_spelling(&spelling);
    }
    (void)XXH3_freeState(spelling.overflow);
}

static bool check_known(const Field *field, const Column *column, const KeyEntry *entries,
                        size_t count, Error *err)
{
    for (size_t i = 0; column->absent_count > 0 && i < count; i++) {
        ValueState state = column_state(column, entries[i].row);

        if (state == VALUE_UNCHANGED || (state == VALUE_NULL && field->required)) {
            error_set(err, ERROR_DECISION, "a row has no value in the key column %s", field->name);
            return error_hint(err, "set the table's `key` option to columns that are never NULL, "
                                   "and move the table's folder out of the warehouse so that it "
                                   "is copied anew");
        }
    }
    return true;
}

bool key_encode(const KeyCodec *codec, const Batch *batch, KeyEntry *entries, size_t count,
                Error *err)
{
    for (size_t field = 0; field < codec->fields.count; field++)
        if (!check_known(&codec->fields.fields[field], &batch->columns[codec->columns[field]],
                         entries, count, err))
            return false;
    if (codec->is_packed)
        pack(codec, batch, entries, count);
    else
        spell(codec, batch, entries, count);
    return true;
}
