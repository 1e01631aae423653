/* Chooses among a name's overloads, by the rules in "Type Conversion" of Postgres's manual. */
#include "query/sql/call.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/common_type.h"
#include "query/sql/expr/forms.h"

enum {
    CALL_ARGUMENTS_MAX = 100,
    TYPE_NAME_SIZE = 32,
};

typedef enum {
    SLOT_TYPE,
    SLOT_ANY,
    SLOT_NOT_ARRAY,
    SLOT_ELEMENT,
    SLOT_ARRAY,
} SlotKind;

static const char *const slot_names[] = {
    [SLOT_ANY] = "any",
    [SLOT_NOT_ARRAY] = "anynonarray",
    [SLOT_ELEMENT] = "anyelement",
    [SLOT_ARRAY] = "anyarray",
};

/* A declared argument. */
typedef struct {
    SlotKind kind;
    SqlType type;
} Slot;

typedef struct {
    const Builtin *builtin;
    Slot slots[CALL_ARGUMENTS_MAX];
} Candidate;

/* Reads the name at `*text`, and moves past it. */
static Slot read_slot(const char **text)
{
    char name[TYPE_NAME_SIZE] = {0};
    size_t size = strcspn(*text, ",.[)");

    CHECK(size < sizeof name);
    memcpy(name, *text, size);
    *text += size;
    for (SlotKind kind = SLOT_ANY; kind < COUNT_OF(slot_names); kind++)
        if (strcmp(name, slot_names[kind]) == 0)
            return (Slot){kind, sql_type(OID_UNKNOWN)};
    SqlType type = {.base = base_type_named(name), .is_array = **text == '[', .modifier = -1};

    CHECK(type.base != NULL);
    *text += type.is_array ? strlen("[]") : 0;
    return (Slot){SLOT_TYPE, type};
}

/* Whether it takes `count` arguments. */
static bool read_slots(const Builtin *builtin, size_t count, Slot *slots)
{
    const char *at = builtin->arguments;

    for (size_t i = 0; i < count; i++) {
        if (*at == '\0')
            return false;
        slots[i] = *at == '.' ? slots[i - 1] : read_slot(&at);
        at += *at == ',';
    }
    return *at == '\0' || *at == '.';
}

/* Stands for each anyelement, and for an element of each anyarray. Returns their number. */
static size_t gather_elements(const Call *call, const Slot *slots, Expr *elements)
{
    size_t count = 0;

    for (size_t i = 0; i < call->count; i++) {
        Expr argument = call->arguments[i];

        if (slots[i].kind == SLOT_ELEMENT)
            elements[count++] = argument;
        else if (slots[i].kind == SLOT_ARRAY && type_is_list(argument.type))
            elements[count++] = form_element(argument.type);
    }
    return count;
}

static bool accepts(const Call *call, const Slot *slots)
{
    Expr elements[CALL_ARGUMENTS_MAX];
    bool has_array = false;
    SqlType element;

    for (size_t i = 0; i < call->count; i++) {
        SqlType type = call->arguments[i].type;

        has_array |= slots[i].kind == SLOT_ARRAY;
        if (slots[i].kind == SLOT_TYPE && !cast_is_implicit(type, slots[i].type))
            return false;
        if (slots[i].kind == SLOT_ARRAY && !type_is_list(type) && !type_is_unknown(type))
            return false;
        if (slots[i].kind == SLOT_NOT_ARRAY && type_is_list(type))
            return false;
    }
    return common_type_find(elements, gather_elements(call, slots, elements), &element) &&
           !(has_array && element.is_array);
}

/* The type that the known arguments share, or unknown. */
static SqlType shared_type(const Call *call)
{
    SqlType shared = sql_type(OID_UNKNOWN);

    for (size_t i = 0; i < call->count; i++) {
        SqlType type = call->arguments[i].type;

        if (type_is_unknown(shared))
            shared = type;
        else if (!type_is_unknown(type) && sql_type_oid(type) != sql_type_oid(shared))
            return sql_type(OID_UNKNOWN);
    }
    return shared;
}

/* A candidate that is ahead by an earlier measure wins. */
enum {
    MEASURE_OPERANDS_ALIKE, /* an operator's unknown side is taken to be like the other */
    MEASURE_EXACT,
    MEASURE_PREFERRED,
    MEASURE_UNKNOWN_AS_STRING,
    MEASURE_UNKNOWN_AS_PREFERRED,
    MEASURE_UNKNOWN_AS_OTHERS,
    MEASURE_NARROWNESS, /* anyarray before anyelement before any */
    MEASURES,
};

typedef struct {
    int by[MEASURES];
} Score;

static Score score_of(const Call *call, const Slot *slots)
{
    SqlType shared = shared_type(call);
    Score score = {.by[MEASURE_OPERANDS_ALIKE] = call->is_operator && !type_is_unknown(shared)};

    for (size_t i = 0; i < call->count; i++) {
        SqlType given = call->arguments[i].type;
        SqlType declared = slots[i].type;
        bool is_typed = slots[i].kind == SLOT_TYPE;

        if (!is_typed || !sql_type_is(declared, sql_type_oid(shared)))
            score.by[MEASURE_OPERANDS_ALIKE] = 0;
        score.by[MEASURE_NARROWNESS] +=
            is_typed || slots[i].kind == SLOT_ARRAY ? 2 : slots[i].kind == SLOT_ELEMENT;
        if (!is_typed)
            continue;
        if (type_is_unknown(given)) {
            score.by[MEASURE_UNKNOWN_AS_STRING] += type_category(declared) == 'S';
            score.by[MEASURE_UNKNOWN_AS_PREFERRED] += cast_prefers(declared);
            score.by[MEASURE_UNKNOWN_AS_OTHERS] += cast_is_implicit(shared, declared);
        } else if (sql_type_is(given, sql_type_oid(declared))) {
            score.by[MEASURE_EXACT]++;
        } else {
            score.by[MEASURE_PREFERRED] +=
                cast_prefers(declared) && type_category(declared) == type_category(given);
        }
    }
    return score;
}

static bool is_ahead(Score a, Score b)
{
    for (size_t i = 0; i < MEASURES; i++)
        if (a.by[i] != b.by[i])
            return a.by[i] > b.by[i];
    return false;
}

/* Of several that score alike, the first in its table wins. */
static bool choose(const Call *call, Candidate *best)
{
    size_t count;
    const Builtin *const *overloads = builtin_find(call->name, &count);
    Score best_score = {0};
    Candidate next;

    best->builtin = NULL;
    for (size_t i = 0; i < count; i++) {
        next.builtin = overloads[i];
        if (!read_slots(next.builtin, call->count, next.slots) || !accepts(call, next.slots))
            continue;
        Score score = score_of(call, next.slots);

        if (best->builtin == NULL || is_ahead(score, best_score)) {
            *best = next;
            best_score = score;
        }
    }
    return best->builtin != NULL;
}

static bool complain(const Call *call)
{
    Translator *t = call->translator;
    Texts types = {0};

    for (size_t i = 0; i < call->count; i++)
        SQL_PUSH(t, &types, type_label(t, call->arguments[i].type));
    if (call->is_operator && types.count > 0)
        translator_fail_with(t, SQLSTATE_UNDEFINED_FUNCTION,
                             "add a cast; docs/functions.md lists the operators that walberg has",
                             "operator does not exist: %s%s%s %s",
                             call->count == 2 ? types.items[0] : "", call->count == 2 ? " " : "",
                             call->name, types.items[call->count - 1]);
    else
        translator_fail_with(t, SQLSTATE_UNDEFINED_FUNCTION,
                             "add a cast; docs/functions.md lists the functions that walberg has",
                             "function %s(%s) does not exist", call->name,
                             sql_join(t, &types, ", "));
    return false;
}

static SqlType type_in(Translator *t, Slot slot, SqlType element)
{
    return slot.kind == SLOT_ARRAY  ? type_array_of(t, element)
           : slot.kind == SLOT_TYPE ? slot.type
                                    : element;
}

static SqlType read_result(Translator *t, const char *text, SqlType element)
{
    SqlType record = sql_type(OID_RECORD);
    LIST(SqlField) fields = {0};

    if (*text != '(')
        return type_in(t, read_slot(&text), element);
    while (*text++ != ')') {
        size_t size = strcspn(text, " ");
        const char *name = arena_slice_text(t->arena, slice_make(text, size));

        text += size + 1;
        SQL_PUSH(t, &fields, (SqlField){name, type_in(t, read_slot(&text), element)});
    }
    record.fields = fields.items;
    record.field_count = fields.count;
    return record;
}

static SqlType element_type(const Call *call, const Slot *slots)
{
    Expr elements[CALL_ARGUMENTS_MAX];
    size_t count = gather_elements(call, slots, elements);
    SqlType type = common_type(call->translator, elements, count, SCALES_KEEP, call->name);

    /* An array that is still to be read holds its numerics as text. */
    for (size_t i = 0; i < call->count; i++)
        if (slots[i].kind == SLOT_ARRAY && type_is_unknown(call->arguments[i].type))
            type.precision = type.scale = 0;
    type.modifier = -1;
    return type;
}

bool call_resolve(Call *call)
{
    Translator *t = call->translator;
    Candidate chosen;

    if (call->count > CALL_ARGUMENTS_MAX)
        translator_fail(t, SQLSTATE_LIMIT_EXCEEDED,
                        "cannot pass more than %d arguments to a function", CALL_ARGUMENTS_MAX);
    if (t->failed)
        return false;
    if (!choose(call, &chosen))
        return complain(call);
    SqlType element = element_type(call, chosen.slots);

    for (size_t i = 0; i < call->count; i++) {
        Slot slot = chosen.slots[i];
        Expr *argument = &call->arguments[i];

        if (slot.kind == SLOT_ANY || slot.kind == SLOT_NOT_ARRAY)
            *argument = cast_settle(t, *argument);
        else if (slot.kind == SLOT_TYPE && chosen.builtin->duckdb == NULL)
            *argument = cast_convert(t, *argument, slot.type);
        else
            *argument = cast_hold(t, *argument, type_in(t, slot, element));
    }
    call->builtin = chosen.builtin;
    call->result_type = read_result(t, chosen.builtin->result, element);
    return !t->failed;
}
