/* From the name of an object to its oid and back, for regclass and its kin. */
#include "base/text.h"
#include "query/catalog/facts.h"
#include "query/catalog/system.h"
#include "query/catalog/type_traits.h"
#include "query/sql/builtins/catalog_lookup.h"
#include "query/sql/builtins/tables.h"

#define PLAIN_LETTERS "abcdefghijklmnopqrstuvwxyz_0123456789"

#define QUOTED "\"(?:[^\"]|\"\")+\""
#define IDENTIFIER "\\s*(" QUOTED "|[A-Za-z_[:^ascii:]][\\w$$[:^ascii:]]*)\\s*"

/* Of the dotted name in $1, each read as an identifier is. */
#define PARTS                                                             \
    "list_transform(regexp_extract_all($1, '" QUOTED "|[^.\"\\s]+'), "    \
    "lambda part: if(part[1] = '\"', replace(part[2:-2], '\"\"', '\"'), " \
    "translate(part, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')))"

#define NAME_PART "\\s*(" QUOTED "|[^.\"\\s]+)\\s*"
#define SPELLED(fact, text) LOOK_UP(fact "_spellings", "oid", "_walberg_spelling(" text ")")

/* A number stands for itself, and "-" for 0. */
#define INPUT(find, state, what) \
    "_walberg_found(coalesce(_walberg_number($1), " find "::oid), $1, '" state "', '" what "')"
#define OUTPUT(find) "coalesce(" find "::text, regexp_replace($1::text, '^0$', '-'))"

/* Takes apart a constant such as name or schema.name, if nothing in it needs folding or quotes. */
static bool split_plain_name(Call *call, const char **schema, const char **name)
{
    const char *text = call->arguments[0].literal;
    const char *dot = text != NULL ? text + strspn(text, PLAIN_LETTERS) : NULL;

    if (dot == NULL || strspn(text, "0123456789") > 0)
        return false;
    *schema = *dot == '.' ? sql_format(call->translator, "%.*s", (int)(dot - text), text) : NULL;
    *name = *dot == '.' ? dot + 1 : text;
    return (*name)[strspn(*name, PLAIN_LETTERS)] == '\0';
}

static uint32_t constant_relation(Call *call)
{
    const SessionFacts *session = call->translator->request->session;
    const char *schema;
    const char *name;

    if (!split_plain_name(call, &schema, &name))
        return 0;
    const Relation *found =
        lookup_relation(call->translator, schema != NULL ? schema : PG_CATALOG, name);

    for (size_t at = 0; schema == NULL && found == NULL && at < session->search_path_count; at++)
        found = lookup_relation(call->translator, session->search_path[at], name);
    return found != NULL ? found->oid : 0;
}

static uint32_t constant_type(Call *call)
{
    const char *schema;
    const char *name;

    /* Unquoted, it is SQL's word for bpchar. */
    if (!split_plain_name(call, &schema, &name) || text_equal(name, "char") ||
        (schema != NULL && !text_equal(schema, PG_CATALOG)))
        return 0;
    const BaseType *type = type_own_named(name);

    return type != NULL ? type->oid : 0;
}

/* The usual constants are looked up here, since `lookup` has the whole lake listed. */
static bool return_oid(Call *call, uint32_t oid, const char *lookup)
{
    if (oid != 0)
        return call_return(call, call->result_type, sql_format(call->translator, "%u", oid));
    call->result = call_function(call->translator, lookup, call->arguments, 1);
    return true;
}

static bool relation_in(Call *call)
{
    return return_oid(call, constant_relation(call), "_walberg_relation");
}

static bool type_in(Call *call)
{
    return return_oid(call, constant_type(call), "_walberg_type");
}

static const Builtin rows[] = {
    {"parse_ident", "text", "text[]",
     .duckdb = "CASE WHEN NOT regexp_full_match($1, '" IDENTIFIER "(\\." IDENTIFIER ")*') "
               "THEN [wb_fail('22023', 'string is not a valid identifier: \"' || $1 || '\"')] "
               "ELSE " PARTS " END"},
    /* As in catalog/facts.h. It leaves out the database, of which there is only one. */
    ARGUMENTS_ONCE("_walberg_spelling", "text", "text",
                   .duckdb = "CASE WHEN NOT regexp_full_match($1, '" NAME_PART "(\\." NAME_PART
                             "){0,2}') "
                             "THEN wb_fail('42602', 'invalid name syntax: ' || $1) "
                             "ELSE array_to_string(" PARTS "[-2:], '" SPELLING_DOT "') END"),
    {"_walberg_number", "text", "oid",
     .duckdb =
         "CASE WHEN $1 = '-' THEN 0 WHEN regexp_full_match($1, '[0-9]+') THEN wb_in_oid($1) END"},
    ARGUMENTS_ONCE("_walberg_found", "oid,text,text,text", "oid",
                   .duckdb = "CASE WHEN $1 IS NOT NULL THEN $1 ELSE CAST(wb_fail($3, $4 || ' \"' "
                             "|| replace($2, '\"', '') || '\" does not exist') AS BIGINT) END"),
    /* A type's name with no modifier and no brackets, as pg_type has it. */
    {"_walberg_type_name", "text", "text",
     .postgres =
         "coalesce(_walberg_type_alias(lower(_walberg_bare_type($1))), _walberg_bare_type($1))"},
    {"_walberg_bare_type", "text", "text",
     .duckdb = "trim(regexp_replace($1, '(\"[^\"]*\")| *\\([^)]*\\)|\\[[0-9 ]*\\]', '\\1', 'g'))"},
    {"_walberg_type_alias", "text", "text",
     .duckdb =
         "MAP {'boolean': 'bool', 'smallint': 'int2', 'int': 'int4', 'integer': 'int4', "
         "'bigint': 'int8', 'real': 'float4', 'float': 'float8', 'double precision': 'float8', "
         "'dec': 'numeric', 'decimal': 'numeric', 'char': 'bpchar', 'character': 'bpchar', "
         "'char varying': 'varchar', 'character varying': 'varchar', 'bit varying': 'varbit', "
         "'time without time zone': 'time', 'time with time zone': 'timetz', "
         "'timestamp without time zone': 'timestamp', 'timestamp with time zone': "
         "'timestamptz'}[$1]"},

    {"to_regclass", "text", "regclass", .postgres = SPELLED("relation", "$1")},
    {"regclassin", "text", "oid", .rewrite = relation_in},
    {"_walberg_relation", "text", "oid", .postgres = INPUT("to_regclass($1)", "42P01", "relation")},
    {"regclassout", "oid", "text", .postgres = OUTPUT(LOOK_UP("relation_labels", "label", "$1"))},

    {"_walberg_type_or_array", "oid,bool", "oid",
     .postgres =
         "case when $2 then nullif(" LOOK_UP("type_labels", "array_oid", "$1") ", 0) else $1 end"},
    {"to_regtype", "text", "regtype",
     .postgres = "_walberg_type_or_array(" SPELLED(
         "type", "_walberg_type_name($1)") ", rtrim($1) like '%]')"},
    {"regtypein", "text", "oid", .rewrite = type_in},
    {"_walberg_type", "text", "oid", .postgres = INPUT("to_regtype($1)", "42704", "type")},
    {"regtypeout", "oid", "text",
     .postgres = OUTPUT(LOOK_UP("type_labels", "base_label",
                                "$1") " || " LOOK_UP("type_labels", "brackets", "$1"))},

    {"_walberg_schema", "text", "oid",
     .postgres =
         "_walberg_found(" LOOK_UP("schema_spellings", "oid", "$1") ", $1, '3F000', 'schema')"},
    {"to_regnamespace", "text", "regnamespace", .postgres = SPELLED("schema", "$1")},
    {"regnamespacein", "text", "oid", .postgres = INPUT("to_regnamespace($1)", "3F000", "schema")},
    {"regnamespaceout", "oid", "text",
     .postgres = OUTPUT("quote_ident(" LOOK_UP("schemas", "name", "$1") ")")},

    {"to_regproc", "text", "regproc", .postgres = SPELLED("function", "$1")},
    {"regprocin", "text", "oid", .postgres = INPUT("to_regproc($1)", "42883", "function")},
    {"regprocout", "oid", "text", .postgres = OUTPUT(LOOK_UP("functions", "name", "$1"))},

    {"to_regrole", "text", "regrole",
     .postgres = "case when _walberg_spelling($1) = current_user then 10 end"},
    {"regrolein", "text", "oid", .postgres = INPUT("to_regrole($1)", "42704", "role")},
    {"regroleout", "oid", "text",
     .postgres = OUTPUT("case when $1 = 10 then quote_ident(current_user) end")},
};

const BuiltinTable catalog_alias_builtins = BUILTIN_TABLE(rows);
