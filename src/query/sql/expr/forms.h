/* What DuckDB needs to hold, compare and print a value of each type. */
#ifndef WALBERG_QUERY_SQL_EXPR_FORMS_H
#define WALBERG_QUERY_SQL_EXPR_FORMS_H

#include "query/sql/expr/expr.h"

static inline bool type_has_form(SqlType type, Form form)
{
    return !type.is_array && type.base->form == form;
}

static inline bool type_is_unknown(SqlType type)
{
    return sql_type_is(type, OID_UNKNOWN);
}

/* An array or a vector. */
static inline bool type_is_list(SqlType type)
{
    return type.is_array || type.base->form == FORM_VECTOR;
}

static inline bool type_is_integer(SqlType type)
{
    return type_has_form(type, FORM_INT2) || type_has_form(type, FORM_INT4) ||
           type_has_form(type, FORM_INT8);
}

static inline bool type_is_float(SqlType type)
{
    return type_has_form(type, FORM_FLOAT4) || type_has_form(type, FORM_FLOAT8);
}

/* A numeric that is held as a DECIMAL. */
static inline bool type_is_fixed(SqlType type)
{
    return type_has_form(type, FORM_NUMERIC) && type.precision > 0;
}

/* regclass and its kin. */
static inline bool type_is_alias(SqlType type)
{
    return type_has_form(type, FORM_OID) && type.base->oid != OID_OID;
}

static inline bool type_is_citext(SqlType type)
{
    return !type.is_array && strcmp(type.base->name, "citext") == 0;
}

static inline char type_category(SqlType type)
{
    return type.is_array ? 'A' : type_is_citext(type) ? 'S' : type.base->category;
}

SqlType type_fixed(unsigned precision, unsigned scale);

/* Of an array or a vector. */
SqlType type_of_elements(SqlType array);
SqlType type_array_of(Translator *t, SqlType element);

/* As Postgres names it in messages, with no modifier. */
const char *type_label(Translator *t, SqlType type);

/* DuckDB's names for types. */
const char *form_name(Translator *t, SqlType type);
const char *form_of_stored(Translator *t, Type stored);

/* `sql`, cast to the form of `type`. */
Expr form_cast(Translator *t, SqlType type, const char *sql);

/* An array's element, to write an expression over; and the array of that expression's values. */
Expr form_element(SqlType array);
const char *form_map(Translator *t, Expr array, Expr element, const char *mapped);

/* Each gives `value.sql` itself where that will do. The first is a value of the same type, which
 * DuckDB takes for equal to another just when Postgres does. The second also sorts as in Postgres.
 */
const char *form_canonical(Translator *t, Expr value);
const char *form_sort_key(Translator *t, Expr value);

/* As Postgres prints it, and as to_json gives it. */
const char *form_text(Translator *t, Expr value);
const char *form_json(Translator *t, Expr value);

/* A record's field. */
Expr form_field(Translator *t, Expr record, size_t index);

#endif
