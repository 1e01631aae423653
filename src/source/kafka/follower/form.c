#include "source/kafka/follower/form.h"

#include "source/kafka/follower/names.h"
#include "source/kafka/follower/round_trip.h"

#define CURE_PIN_AS_TEXT \
    "set types: {COLUMN: string} under table-options, which keeps a column's values as JSON text"

bool form_refuse_leaves(Error *err)
{
    error_set(err, ERROR_FATAL, "its table would have more than %d columns and members",
              LEAVES_MAX);
    return error_hint(err, CURE_PIN_AS_TEXT);
}

bool form_is_told_by(const Datum *datum)
{
    for (const Datum *node = datum; node < datum + datum->span; node++)
        if (node->kind != DATUM_NULL && node->kind != DATUM_ARRAY && node->kind != DATUM_OBJECT)
            return true;
    return false;
}

static bool is_spelled_whole(Slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '.' || text.data[i] == 'e' || text.data[i] == 'E')
            return false;
    return true;
}

/* The first that holds it exactly. */
static TypeKind kind_of_number(Slice text)
{
    NumberText number;

    if (!number_text_parse(text, &number))
        return TYPE_STRING;
    if (number.digit_count > 0 && is_spelled_whole(text) &&
        (int64_t)number.digit_count + number.exponent <= DECIMAL_PRECISION_MAX)
        return TYPE_DECIMAL;
    return round_trip_holds(&number, number_text_to_double(&number)) ? TYPE_DOUBLE : TYPE_STRING;
}

/* Not for null. */
static TypeKind kind_of(const Datum *datum)
{
    static const TypeKind kinds[] = {
        [DATUM_BOOLEAN] = TYPE_BOOLEAN, [DATUM_INTEGER] = TYPE_LONG,  [DATUM_REAL] = TYPE_DOUBLE,
        [DATUM_BYTES] = TYPE_BINARY,    [DATUM_STRING] = TYPE_STRING, [DATUM_ARRAY] = TYPE_LIST,
        [DATUM_OBJECT] = TYPE_STRUCT,
    };

    return datum->kind == DATUM_NUMBER ? kind_of_number(datum->text) : kinds[datum->kind];
}

static bool long_widens_to(const Form *form, TypeKind kind)
{
    return kind == TYPE_DECIMAL || (kind == TYPE_DOUBLE && !form->stays_whole);
}

size_t form_find(const Form *form, Slice source_name, size_t guess)
{
    for (size_t step = 0; step < form->count; step++, guess++) {
        if (guess >= form->count)
            guess = 0;
        if (slice_equal(form->members[guess].source_name, source_name))
            return guess;
    }
    return form->count;
}

static bool struct_lacks(const Form *form, const Datum *object)
{
    size_t guess = 0;

    DATUM_FOR_EACH(member, object)
    {
        if (member->kind == DATUM_NULL)
            continue;
        size_t index = form_find(form, member->name, guess);

        if (index < form->count ? form_lacks(&form->members[index], member)
                                : form_is_told_by(member))
            return true;
        guess = index < form->count ? index + 1 : guess;
    }
    return false;
}

bool form_may_lack(const Form *form, const Datum *datum)
{
    if (form->kind == TYPE_STRUCT)
        return datum->kind == DATUM_OBJECT && struct_lacks(form, datum);
    if (form->kind == TYPE_LONG)
        return datum->kind != DATUM_NULL && long_widens_to(form, kind_of(datum));
    if (form->kind != TYPE_LIST || datum->kind != DATUM_ARRAY)
        return false;
    DATUM_FOR_EACH(element, datum)
    {
        if (form_lacks(form->members, element))
            return true;
    }
    return false;
}

static bool grow(Form *form, const Datum *datum, size_t depth, Growth *growth, Error *err);

static Form *push_member(Form *form, Arena *arena)
{
    if (form->count == form->capacity) {
        Form *members = ARENA_ARRAY(arena, Form, form->capacity = 2 * form->count + 1);

        for (size_t i = 0; i < form->count; i++)
            members[i] = form->members[i];
        form->members = members;
    }
    return &form->members[form->count++];
}

static bool begin(const Datum *datum, size_t depth, Growth *growth, Form *out, Error *err)
{
    *out = (Form){.kind = kind_of(datum), .is_new = true};
    if (out->kind != TYPE_LIST && out->kind != TYPE_STRUCT) {
        if (growth->leaves_left == 0)
            return form_refuse_leaves(err);
        growth->leaves_left--;
    } else if (depth == TYPE_DEPTH_MAX) {
        error_set(err, ERROR_FATAL, "it nests arrays and objects more than %d deep in one column",
                  TYPE_DEPTH_MAX);
        return error_hint(err, CURE_PIN_AS_TEXT);
    }
    return grow(out, datum, depth, growth, err);
}

static bool add_member(Form *form, const Datum *member, size_t depth, Growth *growth, Error *err)
{
    Siblings siblings = {0};
    Form added;

    if (!names_check(member->name, err) || !begin(member, depth, growth, &added, err))
        return false;
    for (size_t i = 0; i < form->count; i++)
        LIST_PUSH(&siblings, (Sibling){form->members[i].name, form->members[i].count > 0});
    added.source_name = arena_slice(growth->arena, member->name);
    added.name = names_choose(member->name, added.count > 0, &siblings, growth->arena);
    *push_member(form, growth->arena) = added;
    free(siblings.items);
    return true;
}

static bool grow_struct(Form *form, const Datum *object, size_t depth, Growth *growth, Error *err)
{
    size_t guess = 0;

    DATUM_FOR_EACH(member, object)
    {
        if (!form_is_told_by(member))
            continue;
        size_t index = form_find(form, member->name, guess);

        if (index < form->count ? !grow(&form->members[index], member, depth, growth, err)
                                : !add_member(form, member, depth, growth, err))
            return false;
        guess = index + 1;
    }
    return true;
}

static bool grow_list(Form *form, const Datum *array, size_t depth, Growth *growth, Error *err)
{
    DATUM_FOR_EACH(element, array)
    {
        if (form->count > 0) {
            if (!grow(form->members, element, depth, growth, err))
                return false;
        } else if (form_is_told_by(element) &&
                   !begin(element, depth, growth, push_member(form, growth->arena), err)) {
            return false;
        }
    }
    return true;
}

static bool holds_as_it_is(const Form *form, const Datum *datum, TypeKind kind)
{
    return form->kind == kind ||
           (kind == TYPE_LONG &&
            (form->kind == TYPE_DECIMAL ||
             (form->kind == TYPE_DOUBLE && form_long_is_double(datum->integer))));
}

static bool grow(Form *form, const Datum *datum, size_t depth, Growth *growth, Error *err)
{
    if (datum->kind == DATUM_NULL)
        return true;
    TypeKind kind = kind_of(datum);

    if (form->kind == TYPE_STRUCT && kind == TYPE_STRUCT)
        return grow_struct(form, datum, depth + 1, growth, err);
    if (form->kind == TYPE_LIST && kind == TYPE_LIST)
        return grow_list(form, datum, depth + 1, growth, err);
    if (form->kind == TYPE_LONG && kind == TYPE_LONG)
        form->stays_whole |= !form_long_is_double(datum->integer);
    else if (form->kind == TYPE_LONG && long_widens_to(form, kind))
        *form = (Form){form->source_name, form->name, kind, .is_new = form->is_new};
    else if (form->is_new && !holds_as_it_is(form, datum, kind)) /* as in [1, "a"] */
        *form = (Form){form->source_name, form->name, TYPE_STRING, .is_new = true};
    return true;
}

bool form_infer(const Datum *datum, Growth *growth, Form *out, Error *err)
{
    return begin(datum, 0, growth, out, err);
}

bool form_grow(Form *form, const Datum *datum, Growth *growth, Error *err)
{
    return grow(form, datum, 0, growth, err);
}

bool form_stays_whole(const Form *form)
{
    for (size_t i = 0; i < form->count; i++)
        if (form_stays_whole(&form->members[i]))
            return true;
    return form->stays_whole;
}

Form form_copy(const Form *form, Arena *arena)
{
    Form copy = {.kind = form->kind, .stays_whole = form->stays_whole};

    if (form->name != NULL) {
        copy.source_name = arena_slice(arena, form->source_name);
        copy.name = arena_text(arena, form->name);
    }
    if (form->count > 0)
        copy.members = ARENA_ARRAY(arena, Form, form->count);
    for (size_t i = 0; i < form->count; i++)
        copy.members[i] = form_copy(&form->members[i], arena);
    copy.count = copy.capacity = form->count;
    return copy;
}

Type form_type(const Form *form, Arena *arena)
{
    if (form->kind == TYPE_LIST)
        return type_list_of(form_type(form->members, arena), arena);
    if (form->kind != TYPE_STRUCT)
        return (Type){.kind = form->kind,
                      .precision = form->kind == TYPE_DECIMAL ? DECIMAL_PRECISION_MAX : 0};
    Schema *members = ARENA_NEW(arena, Schema);

    *members = (Schema){ARENA_ARRAY(arena, Field, form->count), form->count};
    for (size_t i = 0; i < form->count; i++)
        members->fields[i] =
            (Field){.name = form->members[i].name, .type = form_type(&form->members[i], arena)};
    return type_struct_of(members);
}

Form form_of_type(Type type, Arena *arena)
{
    Form form = {.kind = type.is_list ? TYPE_LIST : type.kind};

    if (type.is_list)
        *push_member(&form, arena) = form_of_type(type_element(type), arena);
    for (size_t i = 0; type_is_struct(type) && i < type.members->count; i++) {
        const Field *field = &type.members->fields[i];
        Form *member = push_member(&form, arena);

        *member = form_of_type(field->type, arena);
        member->source_name = slice_of_text(field->name);
        member->name = field->name;
    }
    return form;
}
