#include "query/sql/expr/type_name.h"

#include "query/sql/expr/forms.h"

enum {
    NUMERIC_DIGITS_MAX = 1000,
    LENGTH_MAX = 10485760,
};

static const BaseType *ask(Translator *t, const char *schema, const char *name, uint32_t oid)
{
    const Names *names = t->request->names;
    const BaseType *found = NULL;

    if (!t->failed && !names->find_type(names->context, schema, name, oid, &found, t->err))
        t->failed = true;
    return t->failed ? NULL : found;
}

static const BaseType *find_in(Translator *t, const char *schema, const char *name)
{
    return strcmp(schema, "pg_catalog") == 0 ? base_type_named(name) : ask(t, schema, name, 0);
}

static const BaseType *find(Translator *t, const Tree *names, const char *name)
{
    const BaseType *found = NULL;
    const char *schema;

    if (tree_count(names) > 1)
        return find_in(t, tree_string(tree_item(names, tree_count(names) - 2)), name);
    for (size_t i = 0; found == NULL && (schema = translator_search_schema(t, i)) != NULL; i++)
        found = find_in(t, schema, name);
    return found;
}

static int32_t read_modifier(Translator *t, const Tree *modifiers, size_t index, int32_t least,
                             int32_t most)
{
    const Tree *integer = tree_get(tree_get(tree_item(modifiers, index), "A_Const"), "ival");
    int64_t value = tree_number(integer, "ival");

    if (integer != NULL && value >= least && value <= most)
        return (int32_t)value;
    translator_fail(t, SQLSTATE_INVALID_PARAMETER,
                    "the type's modifier must be a number from %d to %d", least, most);
    return least;
}

static int32_t read_modifiers(Translator *t, const BaseType *base, const Tree *modifiers)
{
    size_t count = tree_count(modifiers);

    if (base->oid == OID_NUMERIC && count <= 2) {
        int32_t precision = read_modifier(t, modifiers, 0, 1, NUMERIC_DIGITS_MAX);
        int32_t scale =
            count == 2 ? read_modifier(t, modifiers, 1, -NUMERIC_DIGITS_MAX, NUMERIC_DIGITS_MAX)
                       : 0;

        return (precision << MODIFIER_SHIFT | (scale & NUMERIC_SCALE_MASK)) + MODIFIER_HEADER;
    }
    if (base->oid == OID_INTERVAL && count <= 2)
        return read_modifier(t, modifiers, 0, 0, INT16_MAX) << MODIFIER_SHIFT |
               (count == 2 ? read_modifier(t, modifiers, 1, 0, SECOND_DIGITS_MAX)
                           : MODIFIER_LOW_MASK);
    if ((base->oid == OID_VARCHAR || base->oid == OID_BPCHAR) && count == 1)
        return read_modifier(t, modifiers, 0, 1, LENGTH_MAX) + MODIFIER_HEADER;
    if (base->category == 'V' && count == 1)
        return read_modifier(t, modifiers, 0, 1, LENGTH_MAX);
    if (base->category == 'D' && base->oid != OID_DATE && count == 1)
        return MIN_OF(read_modifier(t, modifiers, 0, 0, INT32_MAX), SECOND_DIGITS_MAX);
    translator_fail(t, SQLSTATE_SYNTAX_ERROR, "type modifier is not allowed for type \"%s\"",
                    base->name);
    return -1;
}

SqlType type_named(Translator *t, const Tree *type_name)
{
    const Tree *names = tree_get(type_name, "names");
    const Tree *modifiers = tree_get(type_name, "typmods");
    const char *name = tree_last_name(names);
    bool is_array = tree_get(type_name, "arrayBounds") != NULL;
    SqlType type = {.base = find(t, names, name), .modifier = -1};

    if (type.base == NULL && name[0] == '_') {
        type.base = find(t, names, name + 1);
        is_array = true;
    }
    if (type.base == NULL) {
        translator_point_at(t, type_name);
        translator_fail(t, SQLSTATE_UNDEFINED_OBJECT, "type \"%s\" does not exist", name);
        return sql_type(OID_TEXT);
    }
    if (modifiers != NULL)
        type.modifier = read_modifiers(t, type.base, modifiers);
    return is_array ? type_array_of(t, type) : type;
}

SqlType type_with_oid(Translator *t, uint32_t oid)
{
    SqlType type;

    if (sql_type_find(oid, &type))
        return type;
    const BaseType *base = ask(t, NULL, NULL, oid);

    if (base != NULL)
        return (SqlType){.base = base, .is_array = base->oid != oid, .modifier = -1};
    translator_fail(t, SQLSTATE_UNDEFINED_OBJECT, "type with OID %u does not exist", oid);
    return sql_type(OID_TEXT);
}
