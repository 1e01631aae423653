#include "lake/iceberg/expiry/dates.h"

#include "base/reader.h"
#include "lake/iceberg/files/data_file.h"
#include "lake/iceberg/ledger/live_files.h"

/* Of maps from a column's id. The id of the value follows that of the key. */
enum {
    ID_NULL_COUNTS = 110,
    ID_NULL_COUNT_KEY = 121,
    ID_LOWER_BOUNDS = 125,
    ID_LOWER_BOUND_KEY = 126,
    ID_UPPER_BOUNDS = 128,
    ID_UPPER_BOUND_KEY = 129,
};

typedef struct {
    int32_t field_id;
    FileDates *out;
} Reading;

static const AvroValue *find_fact(const AvroValue *map, int64_t key_id, int32_t field_id)
{
    for (size_t i = 0; avro_is(map, AVRO_ARRAY) && i < map->count; i++) {
        const AvroValue *key = avro_field(&map->items[i], key_id);

        if (avro_is(key, AVRO_LONG) && key->number == field_id)
            return avro_field(&map->items[i], key_id + 1);
    }
    return NULL;
}

static int64_t date_or(const AvroValue *bound, int64_t fallback)
{
    if (!avro_is(bound, AVRO_BYTES) || bound->bytes.size != sizeof(int64_t))
        return fallback;
    Reader reader = reader_over(bound->bytes);

    return (int64_t)reader_u64_le(&reader);
}

static void take_entry(void *context, const ManifestEntry *entry)
{
    const Reading *reading = context;
    const AvroValue *record = entry->record;
    int32_t id = reading->field_id;
    const AvroValue *nulls = find_fact(avro_field(record, ID_NULL_COUNTS), ID_NULL_COUNT_KEY, id);
    const AvroValue *lower = find_fact(avro_field(record, ID_LOWER_BOUNDS), ID_LOWER_BOUND_KEY, id);
    const AvroValue *upper = find_fact(avro_field(record, ID_UPPER_BOUNDS), ID_UPPER_BOUND_KEY, id);
    bool has_no_null = avro_is(nulls, AVRO_LONG) && nulls->number == 0;

    if (entry->file.content == CONTENT_DATA)
        LIST_PUSH(reading->out, (DateRange){data_file_id(slice_of_text(entry->file.location)),
                                            date_or(lower, INT64_MIN),
                                            has_no_null ? date_or(upper, INT64_MAX) : INT64_MAX});
}

static int by_file(const void *a, const void *b)
{
    Key first = ((const DateRange *)a)->file;
    Key second = ((const DateRange *)b)->file;

    return key_less(second, first) - key_less(first, second);
}

bool file_dates_read(const Site *site, int32_t field_id, FileDates *out, Error *err)
{
    TableMetadata *metadata;
    ManifestList list = {0};

    if (!site_load(site, &metadata, err))
        return false;
    bool ok = live_files_read_list(site->store, metadata, &list, err) &&
              live_files_visit((ManifestSource){.store = site->store}, site->location, NULL, &list,
                               take_entry, &(Reading){field_id, out}, err);

    if (out->count > 0)
        qsort(out->items, out->count, sizeof(DateRange), by_file);
    manifest_list_free(&list);
    metadata_free(metadata);
    return ok;
}

DateRange file_dates_find(const FileDates *dates, Key file)
{
    DateRange unknown = {file, INT64_MIN, INT64_MAX};
    const DateRange *found =
        dates->count > 0 ? bsearch(&unknown, dates->items, dates->count, sizeof unknown, by_file)
                         : NULL;

    return found != NULL ? *found : unknown;
}
