#include "lake/iceberg/metadata/avro_fields.h"

#include <inttypes.h>

#include "base/text.h"

void field_reader_fail(FieldReader *reader, int64_t id)
{
    if (!reader->failed)
        reader->failed_id = id;
    reader->failed = true;
}

const AvroValue *field_of_kind(FieldReader *reader, int64_t id, AvroKind kind)
{
    const AvroValue *value = avro_field(reader->record, id);

    if (value == NULL || avro_is(value, kind))
        return value;
    field_reader_fail(reader, id);
    return NULL;
}

int64_t field_number_or(FieldReader *reader, int64_t id, int64_t fallback)
{
    const AvroValue *value = field_of_kind(reader, id, AVRO_LONG);

    return value != NULL ? value->number : fallback;
}

int64_t field_count(FieldReader *reader, int64_t id, int64_t most)
{
    int64_t number = field_number_or(reader, id, -1);

    if (number >= 0 && number <= most)
        return number;
    field_reader_fail(reader, id);
    return 0;
}

bool field_optional_count(FieldReader *reader, int64_t id, int64_t *out)
{
    if (avro_field(reader->record, id) == NULL)
        return false;
    *out = field_count(reader, id, INT64_MAX);
    return true;
}

const char *field_text(FieldReader *reader, int64_t id, Arena *arena)
{
    const AvroValue *value = avro_field(reader->record, id);

    if (avro_is(value, AVRO_BYTES) && text_is_utf8(value->bytes)) {
        const char *text = arena_slice_text(arena, value->bytes);

        if (strlen(text) == value->bytes.size)
            return text;
    }
    field_reader_fail(reader, id);
    return "";
}

bool field_reader_check(const FieldReader *reader, Error *err)
{
    return !reader->failed ||
           error_set(err, ERROR_FATAL, "the field with id %" PRId64 " is missing or malformed",
                     reader->failed_id);
}
