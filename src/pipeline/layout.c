#include "pipeline/layout.h"

#include "base/log.h"
#include "base/text.h"
#include "pipeline/layout_note.h"
#include "pipeline/log_schema.h"

static Layout *create(const Schema *schema)
{
    Layout *layout = NEW(Layout);

    atomic_init(&layout->holders, 1);
    layout->schema = schema_copy(schema, &layout->arena);
    return layout;
}

static bool has_id(FieldIds ids, int32_t id)
{
    for (size_t i = 0; i < ids.count; i++)
        if (ids.items[i] == id)
            return true;
    return false;
}

static void add_partitioning(Layout *layout, FieldIds earlier)
{
    Terms terms = layout->arrangement.partitioning;
    int32_t *ids = ARENA_ARRAY(&layout->arena, int32_t, earlier.count + terms.count);
    size_t count = 0;

    for (; count < earlier.count; count++)
        ids[count] = earlier.items[count];
    for (size_t i = 0; i < terms.count; i++)
        if (!has_id((FieldIds){ids, count}, terms.items[i].field_id))
            ids[count++] = terms.items[i].field_id;
    layout->partitioned_by = (FieldIds){ids, count};
}

const Layout *layout_read(const Schema *schema, const Arrangement *arrangement,
                          SourceDescription description, const char *fields)
{
    Layout *layout = create(schema);

    layout->description =
        (SourceDescription){arena_optional_text(&layout->arena, description.table),
                            arena_optional_text(&layout->arena, description.columns)};
    layout->fields = arena_optional_text(&layout->arena, fields);
    if (arrangement != NULL)
        layout->arrangement = arrangement_copy(arrangement, &layout->arena);
    add_partitioning(layout, layout_note_read(layout));
    return layout;
}

static const Field *find_earlier(const Layout *before, const char *identity, const Field *field,
                                 size_t guess)
{
    bool has_origins = text_equal(before->identity, identity);

    for (size_t step = 0; step < before->schema.count; step++) {
        const Field *earlier = &before->schema.fields[(guess + step) % before->schema.count];

        if (has_origins ? earlier->origin == field->origin : text_equal(earlier->name, field->name))
            return earlier;
    }
    return NULL;
}

Aliases layout_aliases(const Layout *layout, const SourceTable *source)
{
    return layout != NULL && text_equal(layout->identity, source->identity) ? layout->aliases
                                                                            : (Aliases){0};
}

static void keep_aliases(Layout *layout, Aliases known)
{
    Alias *aliases = ARENA_ARRAY(&layout->arena, Alias, known.count);

    for (size_t i = 0; i < known.count; i++)
        aliases[i] = (Alias){arena_optional_text(&layout->arena, known.items[i].name),
                             known.items[i].origin};
    layout->aliases = (Aliases){aliases, known.count};
}

/* All but its arrangement and its note. */
static Layout *begin(const Layout *before, const SourceTable *source, Table *table)
{
    Layout *layout = create(&source->schema);

    layout->source = source_table_hold(source);
    layout->identity = source->identity;
    layout->description = source->description;
    for (size_t i = 0; before != NULL && i < layout->schema.count; i++) {
        Field *field = &layout->schema.fields[i];
        const Field *earlier = find_earlier(before, source->identity, field, i);

        if (earlier != NULL && type_promotes(earlier->type, field->type))
            field_carry_ids(field, earlier);
    }
    if (table != NULL)
        table_assign_ids(table, &layout->schema);
    keep_aliases(layout, layout_aliases(before, source));
    return layout;
}

static const Layout *finish(Layout *layout, FieldIds earlier)
{
    add_partitioning(layout, earlier);
    layout->fields = layout_note_format(layout);
    return layout;
}

static TableOptions options_of(Layout *layout, const Selection *selection)
{
    return selection_options(selection, layout->source->label, &layout->arena);
}

/* A mirror that waited for its options to be mended would keep its log from the changes meanwhile.
 */
static bool arrange(Layout *layout, const Selection *selection, Error *err)
{
    TableOptions options = options_of(layout, selection);
    Misfit misfit = options.mode == MODE_BOTH ? MISFIT_IS_LEFT_OUT : MISFIT_FAILS;

    if (!arrange_mirror(&options, &layout->schema, layout->aliases, misfit, &layout->arena,
                        &layout->arrangement, err))
        return false;
    layout->aliases = aliases_renew(layout->aliases, &layout->schema, &options, &layout->arena);
    return true;
}

const Layout *layout_follow(const Layout *before, const SourceTable *source, Table *table)
{
    return finish(begin(before, source, table), (FieldIds){0});
}

const Layout *layout_follow_log(const Layout *before, const SourceTable *source, Table *table,
                                const Selection *selection)
{
    Layout *layout = begin(before, source, table);
    TableOptions options = options_of(layout, selection);

    layout->aliases = aliases_renew(layout->aliases, &layout->schema, &options, &layout->arena);
    return finish(layout, (FieldIds){0});
}

const Layout *layout_renew(const Layout *before, const SourceTable *source, Table *table,
                           const Selection *selection, Error *err)
{
    Layout *layout = begin(before, source, table);

    if (arrange(layout, selection, err))
        return finish(layout, (FieldIds){0});
    layout_release(layout);
    return NULL;
}

static bool has_fields(const Schema *schema, FieldIds ids)
{
    for (size_t i = 0; i < ids.count; i++)
        if (schema_find_id(schema, ids.items[i]) == NULL)
            return false;
    return true;
}

FieldSource layout_source_of(const Layout *before, const Layout *after, size_t field)
{
    const Field *now = &after->schema.fields[field];
    const Field *earlier = find_earlier(before, after->identity, now, field);

    if (earlier != NULL)
        return (FieldSource){.id = earlier->id};
    return (FieldSource){.value = source_table_initial(after->source, now->origin)};
}

static bool has_new_values(const Layout *before, const Layout *after)
{
    for (size_t i = 0; i < after->schema.count; i++) {
        FieldSource source = layout_source_of(before, after, i);

        if (source.value != NULL || (source.id != 0 && source.id != after->schema.fields[i].id))
            return true;
    }
    return false;
}

bool layout_recasts(const Layout *before, const Layout *after)
{
    return has_new_values(before, after) || !schema_evolves(&before->schema, &after->schema) ||
           !has_fields(&after->schema, before->partitioned_by);
}

static Terms terms_that_fit(Terms terms, Layout *layout)
{
    Term *items = ARENA_ARRAY(&layout->arena, Term, terms.count);
    size_t count = 0;

    for (size_t i = 0; i < terms.count; i++)
        if (terms_fit((Terms){&terms.items[i], 1}, &layout->schema))
            items[count++] = terms.items[i];
    return (Terms){items, count};
}

static bool keep_arrangement(Layout *layout, const Arrangement *earlier, bool may_drop_terms,
                             Error *misfit)
{
    layout->arrangement =
        (Arrangement){earlier->deletes, terms_that_fit(earlier->partitioning, layout),
                      terms_that_fit(earlier->order, layout)};
    if (arrangement_equal(&layout->arrangement, earlier))
        error_wrap(misfit, "a table stays arranged as it is, until its columns fit the options");
    else if (may_drop_terms)
        error_wrap(misfit, "a table is no longer arranged by the columns that have changed");
    else
        return false;
    log_error(LOG_WARN, misfit);
    return true;
}

const Layout *layout_evolve(const Layout *before, const SourceTable *source, Table *table,
                            const Selection *selection, const char **cause)
{
    Layout *layout = begin(before, source, table);
    bool avoids_copy = source->is_log_only || has_new_values(before, layout);
    Error misfit;

    if (!avoids_copy && !has_fields(&layout->schema, before->partitioned_by))
        *cause = "it has lost a column that its files are partitioned by";
    else if (!arrange(layout, selection, &misfit) &&
             !keep_arrangement(layout, &before->arrangement, avoids_copy, &misfit))
        *cause = "it has lost a column that it is sorted by";
    else
        return finish(layout,
                      layout_recasts(before, layout) ? (FieldIds){0} : before->partitioned_by);
    layout_release(layout);
    return NULL;
}

bool layout_check(const Layout *before, const SourceTable *source, const Selection *selection,
                  Error *err)
{
    Arena arena = {0};
    TableOptions options = selection_options(selection, source->label, &arena);
    Aliases aliases = layout_aliases(before, source);
    Schema log = log_schema_of_rows(NULL, &source->schema, &arena);
    Schema mirror = schema_copy(&source->schema, &arena);
    Arrangement arrangement;

    (void)schema_assign_ids(&log, 0);
    (void)schema_assign_ids(&mirror, 0);
    bool ok =
        (options.mode == MODE_APPEND ||
         arrange_mirror(&options, &mirror, aliases, MISFIT_FAILS, &arena, &arrangement, err)) &&
        (options.mode == MODE_UPSERT ||
         arrange_log(&options, &log, aliases, MISFIT_FAILS, &arena, &arrangement, err));

    arena_free(&arena);
    return ok;
}

void layout_announce(const Layout *before, const Layout *after, const char *label)
{
    arranging_announce(before != NULL ? &before->arrangement : NULL, &after->arrangement,
                       &after->schema, label);
}

bool layout_equal(const Layout *a, const Layout *b)
{
    return text_equal(a->fields, b->fields) &&
           arrangement_equal(&a->arrangement, &b->arrangement) &&
           text_equal(a->description.table, b->description.table) &&
           text_equal(a->description.columns, b->description.columns);
}

void layout_list_changes(const Layout *before, const Layout *after, const char *position,
                         SchemaChanges *changes)
{
    Arena arena = {0};
    Schema earlier = schema_copy(&before->schema, &arena);

    for (size_t i = 0; !text_equal(before->identity, after->identity) && i < earlier.count; i++)
        earlier.fields[i].origin = 0;
    schema_changes_add_columns(changes, (ColumnSet){&earlier, before->description.columns},
                               (ColumnSet){&after->schema, after->description.columns}, position);
    arena_free(&arena);
}

const Layout *layout_hold(const Layout *layout)
{
    if (layout != NULL)
        atomic_fetch_add(&((Layout *)layout)->holders, 1);
    return layout;
}

void layout_release(const Layout *layout)
{
    Layout *own = (Layout *)layout;

    if (own == NULL || atomic_fetch_sub(&own->holders, 1) > 1)
        return;
    source_table_release(own->source);
    arena_free(&own->arena);
    free(own);
}

void layout_put(const Layout **holder, const Layout *layout)
{
    layout_release(*holder);
    *holder = layout;
}
