#include "source/kafka/follower/untyped.h"

#include <math.h>

#include "source/kafka/follower/round_trip.h"

/* An empty object in a list fills a NULL for each member that the others have ever had. So that a
 * small message cannot fill the memory, a value may fill only so many more cells than it has. */
enum {
    CELLS_FREE = 100000,
    CELLS_PER_DATUM = 64,
};

typedef struct {
    const Untyped *untyped;
    size_t cells_left;
    bool is_too_sparse;
} Walk;

void untyped_spell(const Datum *datum, Buffer *out)
{
    if (LIKELY(datum->kind == DATUM_STRING))
        buffer_append_slice(out, datum->text);
    else
        datum_format(datum, out);
}

/* JSON has no numbers for these, so they are sent as strings. */
static bool is_beyond_numbers(const Datum *datum)
{
    return datum->kind == DATUM_STRING &&
           (slice_is(datum->text, "NaN") || slice_is(datum->text, "Infinity") ||
            slice_is(datum->text, "-Infinity"));
}

static bool is_of_kind(const Datum *datum, TypeKind kind)
{
    if (kind == TYPE_BOOLEAN || kind == TYPE_BINARY)
        return datum->kind == (kind == TYPE_BOOLEAN ? DATUM_BOOLEAN : DATUM_BYTES);
    return datum->kind == DATUM_INTEGER || datum->kind == DATUM_NUMBER ||
           datum->kind == DATUM_REAL || (kind == TYPE_DOUBLE && is_beyond_numbers(datum));
}

/* Nobody has asked for a double here, so a digit that it loses is reported. */
static Fit read_double(Slice text, Column *out)
{
    NumberText number;

    if (!number_text_parse(text, &number))
        return cast_refuse(out);
    double value = number_text_to_double(&number);

    if (!isfinite(value))
        return cast_refuse(out);
    column_append_fixed(out, &value, sizeof value);
    return round_trip_holds(&number, value) ? FIT_EXACT : FIT_NEAREST;
}

static inline Fit read_primitive(const Untyped *untyped, const Datum *datum, Column *out)
{
    TypeKind kind = out->type.kind;

    if (kind == TYPE_LONG && datum->kind == DATUM_INTEGER) {
        column_append_int64(out, datum->integer);
        return FIT_EXACT;
    }
    if (kind == TYPE_STRING) {
        untyped_spell(datum, &out->values);
        return cast_end_written(out);
    }
    if (untyped->is_inferred && kind == TYPE_DOUBLE && datum->kind == DATUM_NUMBER)
        return read_double(datum->text, out);
    if (untyped->is_inferred && !is_of_kind(datum, kind))
        return cast_refuse(out);
    return untyped_convert(untyped, datum, out);
}

static Fit read_value(Walk *walk, const Form *form, const Datum *datum, Column *out);

static Fit read_struct(Walk *walk, const Form *form, const Datum *object, Column *out)
{
    bool is_exact = true;
    size_t guess = 0;

    DATUM_FOR_EACH(member, object)
    {
        if (member->kind == DATUM_NULL)
            continue;
        size_t index = form_find(form, member->name, guess);

        if (index == form->count) {
            is_exact &= !form_is_told_by(member);
        } else if (out->members[index].count > out->count) {
            is_exact = false; /* an Avro map may repeat a name */
        } else {
            is_exact &=
                read_value(walk, &form->members[index], member, &out->members[index]) == FIT_EXACT;
            guess = index + 1;
        }
    }
    column_end_struct(out);
    return is_exact ? FIT_EXACT : FIT_NEAREST;
}

static Fit read_list(Walk *walk, const Form *form, const Datum *array, Column *out)
{
    bool is_exact = true;

    if (array->count > 0 && form->members->kind == TYPE_STRUCT) {
        size_t cells = array->count * type_leaf_count(out->elements->type);

        walk->is_too_sparse |= cells > walk->cells_left;
        if (walk->is_too_sparse)
            return cast_refuse(out);
        walk->cells_left -= cells;
    }
    DATUM_FOR_EACH(element, array)
    {
        is_exact &= read_value(walk, form->members, element, out->elements) == FIT_EXACT;
    }
    column_end_value(out);
    return is_exact ? FIT_EXACT : FIT_NEAREST;
}

static Fit read_value(Walk *walk, const Form *form, const Datum *datum, Column *out)
{
    if (datum->kind == DATUM_NULL) {
        column_append_absent(out, VALUE_NULL);
        return FIT_EXACT;
    }
    if (form->kind == TYPE_STRUCT)
        return datum->kind == DATUM_OBJECT ? read_struct(walk, form, datum, out) : cast_refuse(out);
    if (form->kind == TYPE_LIST)
        return datum->kind == DATUM_ARRAY ? read_list(walk, form, datum, out) : cast_refuse(out);
    return read_primitive(walk->untyped, datum, out);
}

Fit untyped_read(const ShapeField *field, const Datum *datum, Column *out)
{
    const Untyped *untyped = field->detail;

    if (untyped->placeholder != NULL &&
        UNLIKELY(placeholder_matches(untyped->placeholder, datum))) {
        column_append_absent(out, VALUE_UNCHANGED);
        return FIT_EXACT;
    }
    if (LIKELY(type_is_primitive(out->type)))
        return read_primitive(untyped, datum, out);
    Walk walk = {untyped, .cells_left = CELLS_FREE + CELLS_PER_DATUM * (size_t)datum->span};

    return read_value(&walk, untyped->form, datum, out);
}
