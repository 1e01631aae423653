#include "source/kafka/debezium/meaning.h"

#include <xxhash.h>

#include "base/scan.h"
#include "base/text.h"
#include "row/decimal.h"
#include "source/kafka/debezium/values.h"

#define CONNECT "org.apache.kafka.connect.data."
#define DATA "io.debezium.data."
#define TIME "io.debezium.time."

/* What column.propagate.source.type adds. */
#define SOURCE_COLUMN "__debezium.source.column."

#define ON(wire) (1U << (wire))
#define ON_WHOLE (ON(WIRE_INT16) | ON(WIRE_INT32) | ON(WIRE_INT64))

enum {
    MILLI = 1000000,
    MICRO = 1000,
    NANO = 1,
    LABELS_BYTES_MAX = 16384,     /* a larger enum is shown as text */
    AVRO_FALLBACK_PRECISION = 64, /* what the converter writes where Connect has none */
};

/* A field while it is being made. */
typedef struct {
    const ConnectType *type;
    const MeaningContext *context;
    ShapeField field;
    Reading *reading;
} Draft;

typedef void Refiner(Draft *draft);

typedef struct {
    const char *name; /* Connect's, or Avro's logical type */
    unsigned wires;
    TypeKind kind;
    const char *shown;
    char category;
    ValueReader *read;
    int32_t unit_ns;
    Refiner *refine; /* for what the parameters say */
} Meaning;

static Refiner refine_array, refine_bits, refine_decimal, refine_enum, refine_map, refine_point,
    refine_string, refine_time;

#define DATE_AS(name, wires)                                             \
    {                                                                    \
        name, wires, TYPE_DATE, "date", 'D', debezium_read_date, 0, NULL \
    }
#define TIME_AS(name, wires, unit)                                                   \
    {                                                                                \
        name, wires, TYPE_STRING, "time", 'D', debezium_read_time, unit, refine_time \
    }
#define TIMESTAMP_AS(name, wires, unit)                                                    \
    {                                                                                      \
        name, wires, TYPE_TIMESTAMP, "timestamp", 'D', debezium_read_timestamp, unit, NULL \
    }
#define INSTANT_AS(name, wires, unit)                                                          \
    {                                                                                          \
        name, wires, TYPE_TIMESTAMPTZ, "timestamptz", 'D', debezium_read_timestamp, unit, NULL \
    }
#define INTERVAL_AS(name, wires, unit)                                                \
    {                                                                                 \
        name, wires, TYPE_STRING, "interval", 'T', debezium_read_interval, unit, NULL \
    }
#define TEXT_AS(name, wire, shown, category, read, refine)            \
    {                                                                 \
        name, ON(wire), TYPE_STRING, shown, category, read, 0, refine \
    }
#define PLAIN(kind, shown, category, read, refine)      \
    {                                                   \
        NULL, 0, kind, shown, category, read, 0, refine \
    }

static const Meaning logical_meanings[] = {
    DATE_AS(TIME "Date", ON_WHOLE),
    DATE_AS(TIME "IsoDate", ON(WIRE_STRING)),
    DATE_AS(CONNECT "Date", ON_WHOLE),
    DATE_AS("date", ON_WHOLE),
    TIME_AS(TIME "Time", ON_WHOLE, MILLI),
    TIME_AS(TIME "MicroTime", ON_WHOLE, MICRO),
    TIME_AS(TIME "NanoTime", ON_WHOLE, NANO),
    TIME_AS(TIME "IsoTime", ON(WIRE_STRING), 0),
    TIME_AS(CONNECT "Time", ON_WHOLE, MILLI),
    TIME_AS("time-millis", ON_WHOLE, MILLI),
    TIME_AS("time-micros", ON_WHOLE, MICRO),
    TIMESTAMP_AS(TIME "Timestamp", ON_WHOLE, MILLI),
    TIMESTAMP_AS(TIME "MicroTimestamp", ON_WHOLE, MICRO),
    TIMESTAMP_AS(TIME "NanoTimestamp", ON_WHOLE, NANO),
    TIMESTAMP_AS(TIME "IsoTimestamp", ON(WIRE_STRING), 0),
    TIMESTAMP_AS(CONNECT "Timestamp", ON_WHOLE, MILLI),
    TIMESTAMP_AS("local-timestamp-millis", ON_WHOLE, MILLI),
    TIMESTAMP_AS("local-timestamp-micros", ON_WHOLE, MICRO),
    INSTANT_AS(TIME "ZonedTimestamp", ON(WIRE_STRING), 0),
    INSTANT_AS("timestamp-millis", ON_WHOLE, MILLI),
    INSTANT_AS("timestamp-micros", ON_WHOLE, MICRO),
    INTERVAL_AS(TIME "MicroDuration", ON_WHOLE | ON(WIRE_DOUBLE), MICRO),
    INTERVAL_AS(TIME "NanoDuration", ON_WHOLE | ON(WIRE_DOUBLE), NANO),
    INTERVAL_AS(TIME "Interval", ON(WIRE_STRING), 0),
    TEXT_AS(TIME "ZonedTime", WIRE_STRING, "timetz", 'D', debezium_read_zoned_time, NULL),
    TEXT_AS(CONNECT "Decimal", WIRE_BYTES, "numeric", 'N', debezium_read_decimal, refine_decimal),
    TEXT_AS("decimal", WIRE_BYTES, "numeric", 'N', debezium_read_decimal, refine_decimal),
    TEXT_AS(DATA "VariableScaleDecimal", WIRE_STRUCT, "numeric", 'N',
            debezium_read_variable_decimal, NULL),
    TEXT_AS(DATA "Bits", WIRE_BYTES, "varbit", 'V', debezium_read_bits, refine_bits),
    TEXT_AS(DATA "Json", WIRE_STRING, "json", 'U', debezium_read_string, NULL),
    TEXT_AS(DATA "Xml", WIRE_STRING, "xml", 'U', debezium_read_string, NULL),
    TEXT_AS(DATA "Uuid", WIRE_STRING, "uuid", 'U', debezium_read_string, NULL),
    TEXT_AS("uuid", WIRE_STRING, "uuid", 'U', debezium_read_string, NULL),
    TEXT_AS(DATA "Enum", WIRE_STRING, "text", 'S', debezium_read_string, refine_enum),
    TEXT_AS(DATA "geometry.Point", WIRE_STRUCT, "point", 'G', debezium_read_point, refine_point),
    TEXT_AS(DATA "geometry.Geometry", WIRE_STRUCT, "text", 'S', debezium_read_geometry, NULL),
    TEXT_AS(DATA "geometry.Geography", WIRE_STRUCT, "text", 'S', debezium_read_geometry, NULL),
};

static const Meaning wire_meanings[WIRE_COUNT] = {
    [WIRE_BOOLEAN] = PLAIN(TYPE_BOOLEAN, "bool", 'B', debezium_read_boolean, NULL),
    [WIRE_INT16] = PLAIN(TYPE_INT, "int2", 'N', debezium_read_integer, NULL),
    [WIRE_INT32] = PLAIN(TYPE_INT, "int4", 'N', debezium_read_integer, NULL),
    [WIRE_INT64] = PLAIN(TYPE_LONG, "int8", 'N', debezium_read_integer, NULL),
    [WIRE_FLOAT] = PLAIN(TYPE_FLOAT, "float4", 'N', debezium_read_real, NULL),
    [WIRE_DOUBLE] = PLAIN(TYPE_DOUBLE, "float8", 'N', debezium_read_real, NULL),
    [WIRE_STRING] = PLAIN(TYPE_STRING, "text", 'S', debezium_read_string, refine_string),
    [WIRE_BYTES] = PLAIN(TYPE_BINARY, "bytea", 'U', debezium_read_bytes, NULL),
    [WIRE_ARRAY] = PLAIN(TYPE_STRING, "json", 'U', debezium_read_json, refine_array),
    [WIRE_MAP] = PLAIN(TYPE_STRING, "json", 'U', debezium_read_json, refine_map),
    [WIRE_STRUCT] = PLAIN(TYPE_STRING, "json", 'U', debezium_read_json, NULL),
    [WIRE_ANY] = PLAIN(TYPE_STRING, "json", 'U', debezium_read_json, NULL),
};

/* NULL if there is none. */
static const Meaning *find_named(Slice name, Wire wire)
{
    for (size_t i = 0; name.size > 0 && i < COUNT_OF(logical_meanings); i++) {
        if (logical_meanings[i].wires & ON(wire) && slice_is(name, logical_meanings[i].name))
            return &logical_meanings[i];
    }
    return NULL;
}

static const Meaning *find_meaning(const ConnectType *type)
{
    const Meaning *found = find_named(type->name, type->wire);

    if (found == NULL)
        found = find_named(member_text(type->avro, "logicalType"), type->wire);
    return found != NULL ? found : &wire_meanings[type->wire];
}

bool meaning_is_record(const ConnectType *type)
{
    return find_meaning(type) == &wire_meanings[WIRE_STRUCT];
}

/* Connect's parameters are strings, and Avro's are numbers. `*out` stays if there is none. */
static bool find_number(const Datum *object, const char *name, int32_t *out)
{
    const Datum *member = datum_member(object, name);
    Slice text = member_text(object, name);
    bool is_negative = scan_sign(&text);
    uint64_t size;

    if (datum_is(member, DATUM_INTEGER) && member->integer == (int32_t)member->integer)
        *out = (int32_t)member->integer;
    else if (scan_unsigned(&text, INT32_MAX, &size) && text.size == 0)
        *out = is_negative ? -(int32_t)size : (int32_t)size;
    else
        return false;
    return true;
}

static void show_as(Draft *draft, const char *name, char category)
{
    draft->field.shown.type_name = name;
    draft->field.shown.category = category;
}

static void set_digits(Draft *draft, int32_t precision, int32_t scale)
{
    DecimalDigits digits = {precision, scale};

    /* Debezium misses the sign of Postgres's scale, and writes each value with that many digits. */
    if (scale > NUMERIC_DIGITS_MAX && scale < 1 << NUMERIC_SCALE_BITS)
        digits.scale -= 1 << NUMERIC_SCALE_BITS;
    draft->field.type = decimal_type(digits);
    draft->field.shown.modifier = decimal_modifier(digits);
}

/* Money comes with no precision. */
static void refine_decimal(Draft *draft)
{
    int32_t precision;

    if (!find_number(draft->type->parameters, "scale", &draft->reading->scale))
        find_number(draft->type->avro, "scale", &draft->reading->scale);
    if (!find_number(draft->type->parameters, "connect.decimal.precision", &precision) &&
        (!find_number(draft->type->avro, "precision", &precision) ||
         (draft->type->name.size > 0 && precision == AVRO_FALLBACK_PRECISION))) {
        precision = DECIMAL_PRECISION_MAX;
        draft->field.lacks_precision = true;
    }
    set_digits(draft, precision, draft->reading->scale);
}

/* With decimal.handling.mode=string only the source's own type tells of a number. */
static void refine_string(Draft *draft)
{
    Slice name = member_text(draft->type->parameters, SOURCE_COLUMN "type");
    int32_t precision;
    int32_t scale;

    if (!ascii_spells(name, "numeric") && !ascii_spells(name, "decimal") &&
        !ascii_spells(name, "decimal unsigned") && !ascii_spells(name, "number"))
        return;
    show_as(draft, "numeric", 'N');
    draft->reading->read = debezium_read_spelled_decimal;
    if (find_number(draft->type->parameters, SOURCE_COLUMN "length", &precision) &&
        find_number(draft->type->parameters, SOURCE_COLUMN "scale", &scale))
        set_digits(draft, precision, scale);
}

/* MySQL's TIME may be negative, or longer than a day. */
static void refine_time(Draft *draft)
{
    if (draft->context->is_mysql)
        show_as(draft, "text", 'S');
}

/* MySQL's is a geometry like its others, and may have an SRID. */
static void refine_point(Draft *draft)
{
    if (!draft->context->is_mysql)
        return;
    show_as(draft, "text", 'S');
    draft->reading->read = debezium_read_geometry;
}

static void refine_bits(Draft *draft)
{
    int32_t length;

    if (!find_number(draft->type->parameters, "length", &length) || length < 1 ||
        length > BITS_PADDED_MAX ||
        ascii_spells(member_text(draft->type->parameters, SOURCE_COLUMN "type"), "varbit"))
        return;
    draft->reading->bit_count = length;
    show_as(draft, "bit", 'V');
    draft->field.shown.modifier = length;
}

/* The labels are joined by commas, and MySQL's own commas have a backslash. The type's name is not
 * sent, so it is made of them. */
static void refine_enum(Draft *draft)
{
    Slice allowed = member_text(draft->type->parameters, "allowed");

    if (!is_name(allowed) || allowed.size > LABELS_BYTES_MAX)
        return;
    char *text = arena_slice_text(draft->context->arena, allowed);
    char *end = text;
    size_t count = 1;

    for (const char *at = text; *at != '\0'; at++) {
        bool is_escaped = at[0] == '\\' && at[1] == ',';

        at += is_escaped;
        count += *at == ',' && !is_escaped;
        *end++ = (char)(*at == ',' && !is_escaped ? '\0' : *at);
    }
    *end = '\0';
    const char **labels = ARENA_ARRAY(draft->context->arena, const char *, count);

    for (size_t i = 0; i < count; i++, text += strlen(text) + 1)
        labels[i] = text;
    draft->field.shown.labels = (TextList){labels, count};
    draft->field.shown.type_schema = "public";
    show_as(draft,
            arena_printf(draft->context->arena, "enum_%08x", XXH32(allowed.data, allowed.size, 0)),
            'E');
}

static void refine_map(Draft *draft)
{
    if (draft->type->items->wire != WIRE_STRING)
        return;
    show_as(draft, "text", 'S');
    draft->reading->read = debezium_read_hstore;
}

static bool is_respelled(const Draft *draft)
{
    ValueReader *read = draft->reading->read;

    return read == debezium_read_variable_decimal || read == debezium_read_zoned_time ||
           (read == debezium_read_interval && draft->reading->unit_ns > 0) ||
           (read == debezium_read_bits && draft->reading->bit_count == 0) ||
           draft->field.lacks_precision;
}

/* With `read` left as the one that knows no placeholder. */
static ShapeField describe(const ConnectType *type, const MeaningContext *context)
{
    const Meaning *meaning = find_meaning(type);
    Draft draft = {.type = type, .context = context, .reading = ARENA_NEW(context->arena, Reading)};

    *draft.reading = (Reading){
        .placeholder = context->placeholder, .read = meaning->read, .unit_ns = meaning->unit_ns};
    draft.field = (ShapeField){.type = {.kind = meaning->kind},
                               .shown = {.type_schema = "pg_catalog", .modifier = -1},
                               .detail = draft.reading};
    show_as(&draft, meaning->shown, meaning->category);
    if (meaning->refine != NULL)
        meaning->refine(&draft);
    draft.field.read = draft.reading->read;
    draft.field.is_respelled |= is_respelled(&draft);
    draft.field.may_be_cut |= meaning->unit_ns == MILLI && text_starts_with(meaning->name, CONNECT);
    return draft.field;
}

static void refine_array(Draft *draft)
{
    if (draft->type->items->wire == WIRE_ARRAY)
        return;
    ShapeField *element = ARENA_NEW(draft->context->arena, ShapeField);

    *element = describe(draft->type->items, draft->context);
    draft->field.type = type_list_of(element->type, draft->context->arena);
    draft->field.shown = element->shown;
    draft->field.shown.is_array = true;
    draft->field.is_respelled = element->is_respelled;
    draft->field.may_be_cut = element->may_be_cut;
    draft->reading->read = debezium_read_array;
    draft->reading->element = element;
}

ShapeField meaning_of(const ConnectField *field, const MeaningContext *context)
{
    ShapeField made = describe(field->type, context);

    made.name = arena_slice_text(context->arena, field->name);
    made.has_default = field->has_default;
    made.shown.name = made.name;
    made.shown.not_null = !field->is_optional;
    if (field->type->wire >= WIRE_STRING)
        made.read = debezium_read_or_keep;
    return made;
}
