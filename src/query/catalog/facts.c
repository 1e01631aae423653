#include "query/catalog/facts.h"

#include "base/text.h"
#include "query/catalog/system.h"
#include "query/catalog/type_traits.h"

#define NAMED_COLUMNS "oid oid; name; schema; schema_oid oid"

static void fill_named(const Census *census, uint32_t oid, CensusName named, Sheet *sheet)
{
    sheet_number(sheet, oid);
    sheet_text(sheet, named.name);
    sheet_text(sheet, named.schema);
    sheet_number(sheet, census_schema_oid(census, named.schema));
}

static void fill_schemas(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->schemas.count; at++) {
        sheet_number(sheet, source->census->schemas.items[at].oid);
        sheet_text(sheet, source->census->schemas.items[at].name);
    }
}

static bool is_searched_before(const SessionFacts *session, const char *schema, size_t end)
{
    for (size_t at = 0; at < end; at++)
        if (text_equal(schema, session->search_path[at]))
            return true;
    return false;
}

/* Place 0 is for pg_catalog where the path leaves it out. */
static void fill_search_path(const FactSource *source, Sheet *sheet)
{
    const SessionFacts *session = source->session;
    int64_t place = 0;

    if (!is_searched_before(session, PG_CATALOG, session->search_path_count)) {
        sheet_number(sheet, 0);
        sheet_text(sheet, PG_CATALOG);
    }
    for (size_t at = 0; at < session->search_path_count; at++) {
        const char *schema = session->search_path[at];

        if (census_schema_oid(source->census, schema) != 0 &&
            !is_searched_before(session, schema, at)) {
            sheet_number(sheet, ++place);
            sheet_text(sheet, schema);
        }
    }
}

static void fill_relations(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->relations.count; at++) {
        const CensusRelation *entry = &source->census->relations.items[at];

        fill_named(source->census, entry->relation.oid, entry->named, sheet);
        sheet_letter(sheet, (char)entry->kind);
        sheet_number(sheet, (int64_t)entry->relation.column_count);
        sheet_flag(sheet, entry->has_key);
    }
}

static void fill_layout(const BaseType *base, bool is_array, Sheet *sheet)
{
    TypeTraits traits = type_traits(base, is_array);

    sheet_number(sheet, is_array ? -1 : base->length);
    sheet_letter(sheet, traits.alignment);
    sheet_letter(sheet, traits.storage);
    sheet_number(sheet, traits.collation_oid);
}

static void fill_columns(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->relations.count; at++) {
        const Relation *relation = &source->census->relations.items[at].relation;

        for (size_t number = 1; number <= relation->column_count; number++) {
            const RelationColumn *column = &relation->columns[number - 1];

            sheet_number(sheet, relation->oid);
            sheet_number(sheet, (int64_t)number);
            sheet_text(sheet, column->name);
            sheet_number(sheet, sql_type_oid(column->type));
            sheet_number(sheet, column->type.modifier);
            sheet_flag(sheet, column->type.is_array);
            sheet_flag(sheet, column->not_null);
            fill_layout(column->type.base, column->type.is_array, sheet);
        }
    }
}

/* Of a key's column in its table, from 1. */
static size_t column_number(const CensusRelation *index, size_t place)
{
    size_t at = 0;

    while (!text_equal(index->table->columns[at].name, index->relation.columns[place].name))
        at++;
    return at + 1;
}

static void fill_key(const Census *census, const CensusRelation *index, Sheet *sheet)
{
    Buffer numbers = {0};
    Buffer zeroes = {0};

    for (size_t place = 0; place < index->relation.column_count; place++) {
        buffer_printf(&numbers, "%s%zu", place == 0 ? "" : " ", column_number(index, place));
        buffer_append_text(&zeroes, place == 0 ? "0" : " 0");
    }
    fill_named(census, index->relation.oid, index->named, sheet);
    sheet_number(sheet, index->table->oid);
    sheet_text(sheet, index->table->name);
    sheet_number(sheet, (int64_t)index->relation.column_count);
    sheet_text(sheet, buffer_text(&numbers));
    sheet_text(sheet, buffer_text(&zeroes));
    buffer_free(&numbers);
    buffer_free(&zeroes);
}

static void fill_keys(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->relations.count; at++)
        if (source->census->relations.items[at].kind == KIND_INDEX)
            fill_key(source->census, &source->census->relations.items[at], sheet);
}

static void fill_key_columns(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->relations.count; at++) {
        const CensusRelation *index = &source->census->relations.items[at];

        for (size_t place = 0; index->kind == KIND_INDEX && place < index->relation.column_count;
             place++) {
            char *id = text_format("%u.%zu", index->relation.oid, place + 1);

            sheet_text(sheet, id);
            free(id);
            sheet_number(sheet, index->relation.oid);
            sheet_number(sheet, (int64_t)place + 1);
            sheet_text(sheet, index->relation.columns[place].name);
        }
    }
}

static void fill_type(const Census *census, const CensusType *entry, bool is_array, Sheet *sheet)
{
    const BaseType *base = entry->type;
    TypeTraits traits = type_traits(base, is_array);
    char *name = text_format("%s%s", is_array ? "_" : "", base->name);
    CensusName named = {base->schema, name, entry->named.is_visible};

    fill_named(census, is_array ? base->array_oid : base->oid, named, sheet);
    sheet_text(sheet, base->oid < OID_FIRST_USER ? base->sql_name : NULL);
    sheet_letter(sheet, traits.kind);
    sheet_letter(sheet, is_array && base->category != 'P' ? (char)'A' : base->category);
    sheet_flag(sheet, traits.is_preferred);
    sheet_number(sheet, traits.element_oid);
    sheet_number(sheet, is_array ? 0 : base->array_oid);
    sheet_number(sheet, traits.input_oid);
    fill_layout(base, is_array, sheet);
    free(name);
}

static void fill_types(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->types.count; at++) {
        const CensusType *entry = &source->census->types.items[at];

        fill_type(source->census, entry, false, sheet);
        if (entry->type->array_oid != 0)
            fill_type(source->census, entry, true, sheet);
    }
}

static void fill_labels(const FactSource *source, Sheet *sheet)
{
    uint32_t oid = OID_DERIVED;

    for (size_t at = 0; at < source->census->types.count; at++) {
        const BaseType *type = source->census->types.items[at].type;

        for (size_t place = 0; place < type->label_count; place++) {
            sheet_number(sheet, oid++);
            sheet_number(sheet, type->oid);
            sheet_number(sheet, (int64_t)place + 1);
            sheet_text(sheet, type->labels[place]);
        }
    }
}

static void fill_views(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->views.count; at++) {
        sheet_number(sheet, OID_DERIVED + (int64_t)at);
        sheet_text(sheet, source->views.items[at].definition);
    }
}

static void fill_settings(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->session->setting_count; at++) {
        sheet_text(sheet, source->session->settings[at].name);
        sheet_text(sheet, source->session->settings[at].value);
    }
}

#define LAYOUT_COLUMNS "length int2; alignment char; storage char; collation_oid oid"

static const FactView facts[] = {
    {"schemas", "oid oid; name", true, fill_schemas},
    {"search_path", "place int4; name", true, fill_search_path},
    {"relations", NAMED_COLUMNS "; kind char; width int2; has_key bool", true, fill_relations},
    {"columns",
     "relation_oid oid; number int2; name; type_oid oid; modifier int4; is_array bool; "
     "not_null bool; " LAYOUT_COLUMNS,
     true, fill_columns},
    {"keys", NAMED_COLUMNS "; table_oid oid; table_name; width int2; numbers text; zeroes text",
     true, fill_keys},
    {"key_columns", "id text; key_oid oid; place int4; name", true, fill_key_columns},
    /* An array has the sql_name of its elements. Only a built-in type has one. */
    {"types",
     NAMED_COLUMNS "; sql_name text; kind char; category char; is_preferred bool; "
                   "element_oid oid; array_oid oid; input_oid int8; " LAYOUT_COLUMNS,
     true, fill_types},
    {"labels", "oid oid; type_oid oid; place int4; name", true, fill_labels},
    {"views", "oid oid; definition text", false, fill_views},
    {"settings", "name text; setting text", false, fill_settings},
};

const FactView *fact_find(const char *name)
{
    const FactGroup groups[] = {{facts, COUNT_OF(facts)}, function_facts, naming_facts};

    for (size_t group = 0; group < COUNT_OF(groups); group++)
        for (size_t at = 0; at < groups[group].count; at++)
            if (text_equal(name, groups[group].items[at].name))
                return &groups[group].items[at];
    return NULL;
}
