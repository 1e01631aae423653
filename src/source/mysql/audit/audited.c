/* Rows are compared whenever the lake's description has the catalog's columns and key. Any other
 * change shows in the log, as a drift. */
#include "source/mysql/audit/audited.h"

#include "row/cast.h"

#define UNREADABLE "it does not say which table of MySQL or MariaDB it mirrors"

bool my_audited_identify(const MyServer *server, SourceDescription description, Arena *arena,
                         AuditName *out, Error *err)
{
    Arena scratch = {0};
    MyDefinition stored;
    bool is_read;
    bool ok = my_description_parse(description, &scratch, &stored, &is_read, err) &&
              (is_read || error_set(err, ERROR_DECISION, UNREADABLE));

    if (ok)
        *out = (AuditName){
            .space = arena_text(arena, stored.table.space),
            .label = arena_printf(arena, "%s.%s", stored.table.space, stored.table.name),
            .is_selected = my_catalog_selects(server, stored.table),
        };
    arena_free(&scratch);
    return ok;
}

/* The source's values are fitted to the lake's types, which would hide a type that is too narrow.
 */
static bool check_types(const MyTable *stored, const MyTable *latest, Error *err)
{
    for (size_t i = 0; i < stored->base.schema.count; i++) {
        const Field *field = &stored->base.schema.fields[i];

        if (cast_widens(mysql_type_in_lake(&latest->definition.columns[i].type), field->type) ||
            type_equal(latest->base.schema.fields[i].type, field->type))
            continue;
        return audit_refuse_type(field, err);
    }
    return true;
}

static bool check_refusal(const MyDefinition *definition, Error *err)
{
    if (definition->refusal != NULL)
        *err = *definition->refusal;
    return definition->refusal == NULL;
}

static bool match(MyAudited *table, const MyServer *server, const MyDefinition *found, Error *err)
{
    const MyDefinition *stored = &table->version->definition;

    if (found == NULL)
        return error_set(err, ERROR_CONFLICT, "the source has no table of that name");
    if (!check_refusal(found, err))
        return false;
    if (!my_definition_match(stored, found, err))
        return error_wrap(err, "it has changed in the source");
    MyDefinition heir = my_definition_inherit(found, stored, NULL, &table->arena);
    const MyTable *latest = my_table_make(&heir, server->options->selection, 0);
    bool ok = check_refusal(&latest->definition, err) && check_types(table->version, latest, err);

    source_table_release(&latest->base);
    return ok;
}

bool my_audited_read(MyAudited *table, const MyServer *server, const MyCatalog *catalog,
                     const AuditSubject *subject, Error *err)
{
    table->context = subject->context;
    if (!my_table_restore(subject->description, 0, &table->version, err))
        return false;
    if (table->version == NULL)
        return error_set(err, ERROR_DECISION, UNREADABLE);
    const MyDefinition *stored = &table->version->definition;

    if (!match(table, server, my_catalog_find(catalog, stored->table), err) ||
        !my_projection_make(server, table->version, &table->arena, &table->projection, err) ||
        !my_ranges_plan(server, server->control, stored, &table->ranges, err))
        return false;
    table->base.schema = &table->version->base.schema;
    table->base.chunk_count = my_ranges_count(table->ranges);
    table->base.bytes = my_ranges_bytes(table->ranges);
    if (stored->is_doubted)
        my_audited_doubt(table);
    return true;
}

void my_audited_free(MyAudited *table)
{
    my_ranges_free(table->ranges);
    my_position_free(&table->from);
    source_table_release(table->version != NULL ? &table->version->base : NULL);
    arena_free(&table->arena);
}

void my_audited_note_gap(MyAudited *table, const char *cause)
{
    if (table->base.gap == NULL)
        table->base.gap = arena_text(&table->arena, cause);
    table->follows = false;
}

void my_audited_note_drift(MyAudited *table, const char *cause)
{
    if (table->base.drift == NULL)
        table->base.drift = arena_text(&table->arena, cause);
}

void my_audited_doubt(MyAudited *table)
{
    table->base.doubt = "a foreign key may have deleted or updated rows of it, which reaches the "
                        "lake only with its next copy";
    table->base.doubt_cure = "verify again after walberg sync has copied it, or run walberg resync";
}
