/* The facts in which functions look up the text for an oid, or the oid for a name. */
#include "base/text.h"
#include "query/catalog/facts.h"
#include "query/functions/quoting.h"

static void append_quoted(Buffer *out, const char *name)
{
    quote_identifier_append(out, slice_of_text(name));
}

static void append_label(Buffer *out, CensusName named)
{
    if (!named.is_visible) {
        append_quoted(out, named.schema);
        buffer_append_byte(out, '.');
    }
    append_quoted(out, named.name);
}

static void fill_label(CensusName named, Sheet *sheet)
{
    Buffer label = {0};

    append_label(&label, named);
    sheet_text(sheet, buffer_text(&label));
    buffer_free(&label);
}

void fact_fill_spellings(CensusName named, uint32_t oid, Sheet *sheet)
{
    char *qualified = text_format("%s" SPELLING_DOT "%s", named.schema, named.name);

    sheet_text(sheet, qualified);
    sheet_number(sheet, oid);
    if (named.is_visible) {
        sheet_text(sheet, named.name);
        sheet_number(sheet, oid);
    }
    free(qualified);
}

static void fill_schema_spellings(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->schemas.count; at++) {
        sheet_text(sheet, source->census->schemas.items[at].name);
        sheet_number(sheet, source->census->schemas.items[at].oid);
    }
}

static void fill_relation_labels(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->relations.count; at++) {
        const CensusRelation *entry = &source->census->relations.items[at];

        sheet_number(sheet, entry->relation.oid);
        sheet_flag(sheet, entry->named.is_visible);
        fill_label(entry->named, sheet);
    }
}

static void fill_relation_spellings(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->relations.count; at++) {
        const CensusRelation *entry = &source->census->relations.items[at];

        fact_fill_spellings(entry->named, entry->relation.oid, sheet);
    }
}

static void fill_type_label(const CensusType *entry, uint32_t oid, Sheet *sheet)
{
    const BaseType *type = entry->type;

    sheet_number(sheet, oid);
    sheet_flag(sheet, entry->named.is_visible);
    sheet_number(sheet, type->oid);
    sheet_number(sheet, type->array_oid);
    sheet_text(sheet, oid == type->oid ? "" : "[]");
    if (type->oid < OID_FIRST_USER)
        sheet_text(sheet, type->sql_name);
    else
        fill_label(entry->named, sheet);
}

static void fill_type_labels(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->types.count; at++) {
        const CensusType *entry = &source->census->types.items[at];

        fill_type_label(entry, entry->type->oid, sheet);
        if (entry->type->array_oid != 0)
            fill_type_label(entry, entry->type->array_oid, sheet);
    }
}

static void fill_type_spellings(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->types.count; at++) {
        const CensusType *entry = &source->census->types.items[at];
        char *array_name = text_format("_%s", entry->named.name);
        CensusName array = {entry->named.schema, array_name, entry->named.is_visible};

        fact_fill_spellings(entry->named, entry->type->oid, sheet);
        if (entry->type->array_oid != 0)
            fact_fill_spellings(array, entry->type->array_oid, sheet);
        free(array_name);
    }
}

static void fill_index_statement(const CensusRelation *index, bool is_visible, const char *columns,
                                 Sheet *sheet)
{
    Buffer text = {0};

    buffer_append_text(&text, "CREATE UNIQUE INDEX ");
    append_quoted(&text, index->named.name);
    buffer_append_text(&text, " ON ");
    append_label(&text, (CensusName){index->table->schema, index->table->name, is_visible});
    buffer_printf(&text, " USING btree (%s)", columns);
    sheet_text(sheet, buffer_text(&text));
    buffer_free(&text);
}

static void fill_key_texts(const FactSource *source, Sheet *sheet)
{
    for (size_t at = 0; at < source->census->relations.count; at++) {
        const CensusRelation *index = &source->census->relations.items[at];
        Buffer columns = {0};

        if (index->kind != KIND_INDEX)
            continue;
        for (size_t place = 0; place < index->relation.column_count; place++) {
            buffer_append_text(&columns, place == 0 ? "" : ", ");
            append_quoted(&columns, index->relation.columns[place].name);
        }
        sheet_number(sheet, index->relation.oid);
        sheet_text(sheet, buffer_text(&columns));
        fill_index_statement(index, false, buffer_text(&columns), sheet);
        fill_index_statement(index, index[-1].named.is_visible, buffer_text(&columns), sheet);
        buffer_free(&columns);
    }
}

static const FactView facts[] = {
    {"schema_spellings", SPELLING_COLUMNS, true, fill_schema_spellings},
    {"relation_labels", "oid oid; is_visible bool; label text", true, fill_relation_labels},
    {"relation_spellings", SPELLING_COLUMNS, true, fill_relation_spellings},
    {"type_labels",
     "oid oid; is_visible bool; base_oid oid; array_oid oid; brackets text; base_label text", true,
     fill_type_labels},
    {"type_spellings", SPELLING_COLUMNS, true, fill_type_spellings},
    {"key_texts", "oid oid; columns text; statement text; short_statement text", true,
     fill_key_texts},
};

const FactGroup naming_facts = {facts, COUNT_OF(facts)};
