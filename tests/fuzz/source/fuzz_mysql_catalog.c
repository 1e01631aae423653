/* The input is read as a stored description, which must survive a rewrite, and as the answer to
 * SHOW CREATE TABLE. */
#include "base/text.h"
#include "source/mysql/catalog/layout.h"
#include "source/mysql/table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_rewrite(const MyTable *table)
{
    SourceDescription description = table->base.description;
    const MyTable *again;
    Error err;

    CHECK(my_table_restore(description, 0, &again, &err) && again != NULL);
    CHECK(text_equal(again->base.description.table, description.table));
    CHECK(text_equal(again->base.description.columns, description.columns));
    CHECK(schema_equal(&again->base.schema, &table->base.schema));
    CHECK(my_definition_match(&table->definition, &again->definition, &err));
    source_table_release(&again->base);
}

static void check_heir(const MyTable *table, Arena *arena)
{
    MyDefinition heir = my_definition_inherit(&table->definition, &table->definition, NULL, arena);
    const MyTable *made = my_table_make(&heir, &(Selection){0}, 0);

    CHECK(made->definition.refusal == NULL && heir.highest == table->definition.highest);
    for (size_t i = 0; i < heir.count; i++)
        CHECK(made->base.schema.fields[i].origin == table->base.schema.fields[i].origin);
    check_rewrite(made);
    source_table_release(&made->base);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Slice input = slice_make(data, size);
    const MyTable *table;
    MyLayout layout;
    Error err;

    if (my_table_restore((SourceDescription){arena_slice_text(&arena, input), NULL}, 0, &table,
                         &err) &&
        table != NULL) {
        check_rewrite(table);
        check_heir(table, &arena);
        source_table_release(&table->base);
    }
    if (my_layout_parse(input, &arena, &layout))
        for (const MyForeignKey *key = layout.keys; key != NULL; key = key->next)
            CHECK(key->columns.count > 0 && key->parent_columns.count > 0 &&
                  key->parent.name != NULL);
    arena_free(&arena);
    return 0;
}
