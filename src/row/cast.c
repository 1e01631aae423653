#include "row/cast.h"

#include "base/scan.h"
#include "row/cast_parts.h"
#include "row/schema.h"
#include "row/uuid_text.h"

enum {
    INT_DIGITS = 10,
    LONG_DIGITS = 19,
};

typedef enum {
    FAMILY_NUMBER,
    FAMILY_TIME,
    FAMILY_STRING,
    FAMILY_BYTES,
    FAMILY_STRUCT,
    FAMILY_LIST,
} Family;

static Family family_of(Type type)
{
    static const Family families[] = {
        [TYPE_BOOLEAN] = FAMILY_NUMBER, [TYPE_INT] = FAMILY_NUMBER,
        [TYPE_LONG] = FAMILY_NUMBER,    [TYPE_FLOAT] = FAMILY_NUMBER,
        [TYPE_DOUBLE] = FAMILY_NUMBER,  [TYPE_DECIMAL] = FAMILY_NUMBER,
        [TYPE_DATE] = FAMILY_TIME,      [TYPE_TIME] = FAMILY_TIME,
        [TYPE_TIMESTAMP] = FAMILY_TIME, [TYPE_TIMESTAMPTZ] = FAMILY_TIME,
        [TYPE_UUID] = FAMILY_BYTES,     [TYPE_STRING] = FAMILY_STRING,
        [TYPE_BINARY] = FAMILY_BYTES,   [TYPE_STRUCT] = FAMILY_STRUCT,
    };

    return type.is_list ? FAMILY_LIST : families[type.kind];
}

static bool members_widen(const Schema *from, const Schema *to)
{
    for (size_t i = 0; i < from->count; i++) {
        const Field *after = schema_find_near(to, from->fields[i].name, i);

        if (after == NULL || !cast_widens(from->fields[i].type, after->type))
            return false;
    }
    return true;
}

bool cast_widens(Type from, Type to)
{
    if (family_of(to) == FAMILY_STRING || type_promotes(from, to))
        return true;
    if (from.is_list || to.is_list)
        return from.is_list && to.is_list && cast_widens(type_element(from), type_element(to));
    switch (from.kind) {
    case TYPE_INT:
    case TYPE_LONG:
        return to.kind == TYPE_DOUBLE ||
               (to.kind == TYPE_DECIMAL &&
                to.precision - to.scale >= (from.kind == TYPE_INT ? INT_DIGITS : LONG_DIGITS));
    case TYPE_DECIMAL:
        return to.kind == TYPE_DECIMAL && to.scale >= from.scale &&
               to.precision - to.scale >= from.precision - from.scale;
    case TYPE_DATE:
        return to.kind == TYPE_TIMESTAMP;
    case TYPE_STRUCT:
        return to.kind == TYPE_STRUCT && members_widen(from.members, to.members);
    default:
        return false;
    }
}

static Fit cast_bytes(Column *to, Slice bytes)
{
    if (to->type.kind != TYPE_UUID)
        column_append_bytes(to, bytes);
    else if (bytes.size == UUID_SIZE)
        column_append_fixed(to, bytes.data, UUID_SIZE);
    else
        return cast_refuse(to);
    return FIT_EXACT;
}

Fit cast_append_text(Column *to, Slice text)
{
    uint8_t uuid[UUID_SIZE];

    switch (family_of(to->type)) {
    case FAMILY_NUMBER:
        return cast_number_text(to, scan_trimmed(text));
    case FAMILY_TIME:
        return cast_time_text(to, scan_trimmed(text));
    case FAMILY_STRING:
    case FAMILY_BYTES:
        if (to->type.kind != TYPE_UUID)
            return cast_bytes(to, text);
        if (uuid_text_parse(scan_trimmed(text), uuid))
            return cast_bytes(to, slice_make(uuid, sizeof uuid));
        return cast_refuse(to);
    case FAMILY_STRUCT:
    case FAMILY_LIST:
        return cast_refuse(to);
    }
    UNREACHABLE();
}

static Fit cast_list(Column *to, const Column *from, size_t row)
{
    bool is_exact = true;

    for (size_t at = column_start(from, row); at < column_end(from, row); at++)
        is_exact = cast_append(to->elements, from->elements, at) == FIT_EXACT && is_exact;
    column_end_value(to);
    return cast_fit(is_exact);
}

static Fit cast_struct(Column *to, const Column *from, size_t row)
{
    const Schema *members = to->type.members;
    bool is_exact = true;

    for (size_t i = 0; i < from->member_count; i++) {
        const Column *member = &from->members[i];

        if (column_state(member, row) != VALUE_PRESENT)
            continue;
        const Field *field = schema_find_near(members, from->type.members->fields[i].name, i);

        if (field == NULL ||
            cast_append(&to->members[field - members->fields], member, row) != FIT_EXACT)
            is_exact = false;
    }
    column_end_struct(to);
    return cast_fit(is_exact);
}

Fit cast_append(Column *to, const Column *from, size_t row)
{
    Family family = family_of(from->type);

    if (column_state(from, row) != VALUE_PRESENT) {
        column_append_absent(to, column_state(from, row));
        return FIT_EXACT;
    }
    if (family_of(to->type) == FAMILY_STRING) {
        cast_format(from, row, &to->values);
        column_end_value(to);
        return FIT_EXACT;
    }
    if (family == FAMILY_STRING)
        return cast_append_text(to, column_bytes(from, row));
    if (family != family_of(to->type))
        return cast_refuse(to);
    if (family == FAMILY_LIST)
        return cast_list(to, from, row);
    if (family == FAMILY_STRUCT)
        return cast_struct(to, from, row);
    if (type_equal(from->type, to->type)) {
        column_append_from(to, from, row);
        return FIT_EXACT;
    }
    if (family == FAMILY_BYTES)
        return cast_bytes(to, column_bytes(from, row));
    return family == FAMILY_NUMBER ? cast_number(to, from, row) : cast_time(to, from, row);
}
