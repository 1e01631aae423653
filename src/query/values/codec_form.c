/* Postgres counts days and microseconds from 2000, and has the least integer for -infinity. */
#include "query/values/codec.h"
#include "query/values/input_parts.h"
#include "query/values/output.h"
#include "row/calendar.h"

#define DAYS_TO_2000 INT64_C(10957)

DatumKind datum_kind_of_form(Form form)
{
    static const DatumKind kinds[] = {
        [FORM_BOOL] = DATUM_BOOL,           [FORM_INT2] = DATUM_INTEGER,
        [FORM_INT4] = DATUM_INTEGER,        [FORM_INT8] = DATUM_INTEGER,
        [FORM_OID] = DATUM_INTEGER,         [FORM_FLOAT4] = DATUM_FLOAT,
        [FORM_FLOAT8] = DATUM_DOUBLE,       [FORM_NUMERIC] = DATUM_TEXT,
        [FORM_DATE] = DATUM_DATE,           [FORM_TIME] = DATUM_TIME,
        [FORM_TIMESTAMP] = DATUM_TIMESTAMP, [FORM_TIMESTAMPTZ] = DATUM_TIMESTAMPTZ,
        [FORM_INTERVAL] = DATUM_INTERVAL,   [FORM_BYTES] = DATUM_BYTES,
        [FORM_TEXT] = DATUM_TEXT,           [FORM_VECTOR] = DATUM_LIST,
        [FORM_RECORD] = DATUM_RECORD,
    };

    return kinds[form];
}

/* Moves a date or a timestamp to another epoch. `infinity` is the greatest of its width. */
static bool rebase(int64_t *value, int64_t change, int64_t least, int64_t infinity, SqlError *err)
{
    bool is_sent = change < 0;

    if (*value == infinity)
        return true;
    if (*value == -infinity - !is_sent) {
        *value = -infinity - is_sent;
        return true;
    }
    if (*value >= least - (is_sent ? 0 : change) &&
        !__builtin_add_overflow(*value, change, value) && *value < infinity)
        return true;
    return sql_fail(err, SQLSTATE_DATETIME_OVERFLOW, "%s out of range",
                    infinity == DATE_INFINITY ? "date" : "timestamp");
}

static bool rebase_date(int64_t *days, int direction, SqlError *err)
{
    return rebase(days, direction * DAYS_TO_2000, DATE_MIN_DAYS, DATE_INFINITY, err);
}

static bool rebase_timestamp(int64_t *instant_us, int direction, SqlError *err)
{
    return rebase(instant_us, direction * DAYS_TO_2000 * DAY_US, DATE_MIN_DAYS * DAY_US,
                  TIMESTAMP_INFINITY, err);
}

bool form_append_binary(Form form, const Datum *value, Buffer *out, SqlError *err)
{
    int64_t integer = value->integer;
    bool ok = true;

    switch (form) {
    case FORM_BOOL:
        buffer_append_byte(out, integer != 0);
        return true;
    case FORM_INT2:
        append_be16(out, (uint16_t)integer);
        return integer == (int16_t)integer ||
               sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "smallint out of range");
    case FORM_INT4:
    case FORM_OID:
        append_be32(out, (uint32_t)integer);
        return form == FORM_OID || integer == (int32_t)integer ||
               sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "integer out of range");
    case FORM_FLOAT4:
        append_be_float(out, (float)value->real);
        return true;
    case FORM_FLOAT8:
        append_be_double(out, value->real);
        return true;
    case FORM_DATE:
        ok = rebase_date(&integer, -1, err);
        append_be32(out, (uint32_t)integer);
        return ok;
    case FORM_TIMESTAMP:
    case FORM_TIMESTAMPTZ:
        ok = rebase_timestamp(&integer, -1, err);
        append_be64(out, (uint64_t)integer);
        return ok;
    case FORM_INT8:
    case FORM_TIME:
        append_be64(out, (uint64_t)integer);
        return true;
    case FORM_INTERVAL:
        append_be64(out, (uint64_t)value->interval.microseconds);
        append_be32(out, (uint32_t)value->interval.days);
        append_be32(out, (uint32_t)value->interval.months);
        return true;
    default:
        UNREACHABLE();
    }
}

static bool read_binary(Form form, Reader *binary, Datum *out, SqlError *err)
{
    switch (form) {
    case FORM_BOOL:
        out->integer = reader_u8(binary) != 0;
        return true;
    case FORM_INT2:
        out->integer = (int16_t)reader_u16_be(binary);
        return true;
    case FORM_OID:
        out->integer = reader_u32_be(binary);
        return true;
    case FORM_INT4:
    case FORM_DATE:
        out->integer = (int32_t)reader_u32_be(binary);
        return form == FORM_INT4 || rebase_date(&out->integer, 1, err);
    case FORM_FLOAT4:
    case FORM_FLOAT8:
        out->real = form == FORM_FLOAT4 ? reader_be_float(binary) : reader_be_double(binary);
        return true;
    case FORM_INT8:
    case FORM_TIMESTAMP:
    case FORM_TIMESTAMPTZ:
        out->integer = (int64_t)reader_u64_be(binary);
        return form == FORM_INT8 || rebase_timestamp(&out->integer, 1, err);
    case FORM_TIME:
        out->integer = (int64_t)reader_u64_be(binary);
        return (out->integer >= 0 && out->integer <= DAY_US) ||
               sql_fail(err, SQLSTATE_DATETIME_OVERFLOW, "time out of range");
    case FORM_INTERVAL:
        out->interval.microseconds = (int64_t)reader_u64_be(binary);
        out->interval.days = (int32_t)reader_u32_be(binary);
        out->interval.months = (int32_t)reader_u32_be(binary);
        return true;
    default:
        UNREACHABLE();
    }
}

bool encode_form(const Coding *coding, Slice text)
{
    Form form = coding->codec->detail;
    Datum value;

    return value_read(form, text, coding->style, &value, coding->err) &&
           form_append_binary(form, &value, coding->out, coding->err);
}

bool decode_form(const Coding *coding, Reader *binary)
{
    Form form = coding->codec->detail;
    Datum value = {.kind = datum_kind_of_form(form)};

    if (!read_binary(form, binary, &value, coding->err))
        return false;
    value_append_text(coding->out, &value, 0, coding->style);
    return true;
}

bool encode_bytea(const Coding *coding, Slice text)
{
    return value_read_bytea(text, coding->out, coding->err);
}

bool decode_bytea(const Coding *coding, Reader *binary)
{
    Datum value = {.kind = DATUM_BYTES, .bytes = reader_slice(binary, binary->left)};

    value_append_text(coding->out, &value, 0, coding->style);
    return true;
}
