/* The input's lines are a table's description and the notes on its columns, and then the same of a
 * later version. Each must survive a rewrite. */
#include "base/text.h"
#include "source/postgres/comparison.h"
#include "source/postgres/description.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_rewrite(const PgTable *table)
{
    SourceDescription description = table->base.description;
    Difference difference = {0};
    PgTable *again;
    Error err;

    CHECK(description_parse(description, &again, &err) && again != NULL);
    CHECK(text_equal(again->base.description.table, description.table));
    CHECK(text_equal(again->base.description.columns, description.columns));
    CHECK(comparison_allows(table, again, &difference, &err) == !table->is_unproven);
    CHECK(!difference.is_altered && !difference.has_grown);
    pg_table_release(again);
}

/* NULL if there is none, or it cannot be read. */
static PgTable *parse_next(char **lines)
{
    SourceDescription description;
    PgTable *table;
    Error err;

    description.table = strsep(lines, "\n");
    description.columns = strsep(lines, "\n");
    if (description.table == NULL || !description_parse(description, &table, &err))
        return NULL;
    if (table != NULL)
        check_rewrite(table);
    return table;
}

/* What is allowed must leave each column's old values readable. */
static void check_change(const PgTable *before, const PgTable *after)
{
    Difference difference;
    Error cause;

    if (!comparison_allows(before, after, &difference, &cause))
        return;
    for (size_t i = 0; i < pg_table_width(before); i++) {
        const Field *field = &before->base.schema.fields[i];
        size_t index = pg_table_find(after, field->origin);

        if (index == pg_table_width(after))
            CHECK(difference.is_altered && !field->is_key);
        else
            CHECK(type_promotes(field->type, after->base.schema.fields[index].type));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    char *lines = arena_slice_text(&arena, slice_make(data, size));
    PgTable *before = parse_next(&lines);
    PgTable *after = parse_next(&lines);

    if (before != NULL && after != NULL)
        check_change(before, after);
    pg_table_release(before);
    pg_table_release(after);
    arena_free(&arena);
    return 0;
}
