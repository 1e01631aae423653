/* Values with no schema, for a column whose type says what they must mean. Where that leaves two
 * meanings the value is a misfit. */
#include "base/memory.h"
#include "row/column_number.h"
#include "row/number_text.h"
#include "row/time_scan.h"
#include "source/kafka/debezium/values.h"
#include "source/kafka/follower/untyped.h"

#define DAY_MS (DAY_SECONDS * 1000)

/* In days since 1970. */
enum {
    YEAR_1900 = -25567,
    YEAR_1969 = -365,
    YEAR_1971 = 365,
    YEAR_2200 = 84006,
};

static Fit append_days(Column *out, int64_t days)
{
    if (days < DAYS_TO_YEAR_1 || days > DAYS_TO_END_OF_9999)
        return cast_refuse(out);
    column_append_int32(out, (int32_t)days);
    return FIT_EXACT;
}

/* Less than a day of milliseconds is how a column of up to three decimals is sent. */
static Fit append_time(Column *out, int64_t time_us)
{
    if (time_us != 0 && (time_us < DAY_MS || time_us >= DAY_US))
        return cast_refuse(out);
    column_append_int64(out, time_us);
    return FIT_EXACT;
}

/* Each unit gives these seconds a range of numbers of its own. Applications use the ends of the
 * calendar for "always". */
static bool is_likely(int64_t second)
{
    int64_t day = floor_divide(second, DAY_SECONDS);

    return (day >= YEAR_1900 && day < YEAR_1969) || (day >= YEAR_1971 && day < YEAR_2200) ||
           second == DAYS_TO_YEAR_1 * DAY_SECONDS || second == DAYS_TO_END_OF_9999 * DAY_SECONDS ||
           second == (DAYS_TO_END_OF_9999 + 1) * DAY_SECONDS - 1;
}

static Fit append_moment(Column *out, int64_t count)
{
    for (int64_t unit_ns = SECOND_NS; unit_ns > 0; unit_ns /= 1000) {
        if (count != 0 && !is_likely(floor_divide(count, SECOND_NS / unit_ns)))
            continue;
        column_append_int64(out,
                            unit_ns > 1 ? count * (unit_ns / 1000) : floor_divide(count, 1000));
        return unit_ns > 1 || count % 1000 == 0 ? FIT_EXACT : FIT_NEAREST;
    }
    return cast_refuse(out);
}

static Fit convert_integer(int64_t value, Column *out)
{
    TypeKind kind = out->type.kind;

    if (kind == TYPE_DATE)
        return append_days(out, value);
    if (kind == TYPE_TIME)
        return append_time(out, value);
    if (kind == TYPE_TIMESTAMP || kind == TYPE_TIMESTAMPTZ)
        return append_moment(out, value);
    if (kind == TYPE_FLOAT) { /* which is rounded without notice */
        column_append_real(out, (double)value);
        return FIT_EXACT;
    }
    return kind == TYPE_UUID ? cast_refuse(out) : cast_integer(out, value);
}

/* A text such as 1234 is both a number and base64. */
static Fit convert_decimal_text(const Datum *datum, Column *out)
{
    size_t row = out->count;
    NumberText number;
    Slice bytes;

    if (!debezium_bytes(datum, &out->values, 0, &bytes))
        return cast_append_text(out, datum->text);
    Fit as_bytes = debezium_append_unscaled(out, bytes, out->type.scale);

    if (LIKELY(!number_text_parse(datum->text, &number)))
        return as_bytes;
    column_truncate(out, row);
    Fit as_text = cast_append_text(out, datum->text);

    return as_bytes == FIT_EXACT && as_text == FIT_EXACT ? FIT_NEAREST : as_text;
}

static Fit convert_real(double value, Column *out)
{
    Column real;

    column_init(&real, (Type){.kind = TYPE_DOUBLE});
    column_append_fixed(&real, &value, sizeof value);
    Fit fit = cast_append(out, &real, 0);

    column_free(&real);
    return fit;
}

Fit untyped_convert(const Untyped *untyped, const Datum *datum, Column *out)
{
    bool may_be_bytes = untyped->placeholder != NULL && out->type.kind == TYPE_DECIMAL;

    if (out->type.kind == TYPE_BINARY)
        return debezium_read_bytes(NULL, datum, out);
    switch (datum->kind) {
    case DATUM_BOOLEAN:
        return out->type.kind == TYPE_BOOLEAN ? debezium_read_boolean(NULL, datum, out)
                                              : cast_refuse(out);
    case DATUM_INTEGER:
        return convert_integer(datum->integer, out);
    case DATUM_NUMBER:
        return cast_append_text(out, datum->text);
    case DATUM_REAL:
        return convert_real(datum->real, out);
    case DATUM_STRING:
        return may_be_bytes ? convert_decimal_text(datum, out) : cast_append_text(out, datum->text);
    case DATUM_OBJECT:
        return may_be_bytes ? debezium_read_variable_decimal(NULL, datum, out) : cast_refuse(out);
    case DATUM_NULL:
    case DATUM_BYTES:
    case DATUM_ARRAY:
        return cast_refuse(out);
    }
    UNREACHABLE();
}
