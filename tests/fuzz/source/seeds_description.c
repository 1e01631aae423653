#include "row/postgres_oids.h"
#include "source/postgres/table.h"
#include "support/seed_file.h"

enum {
    NUMERIC_5_2 = (5 << 16) + 2 + 4,
    ONE_MORE_DIGIT = 1 << 16,
};

/* Each step has one more column, a wider number and other storage. */
static void append_version(Buffer *bytes, uint32_t step)
{
    static const char *const names[] = {"id", "price", "moods", "at"};
    static const char *const labels[] = {"sad", "glad"};
    const PgType types[] = {{OID_INT4, -1, false, ','},
                            {OID_NUMERIC, NUMERIC_5_2 + (int32_t)step * ONE_MORE_DIGIT, false, ','},
                            {OID_FIRST_USER, -1, true, ','},
                            {OID_TIMESTAMP, -1, false, ','}};
    PgLeaf leaves[] = {{20001, 7, 20001 + step / 2, 20003, 20004, .activity = 5},
                       {20010, 8, 20010, 0, 20011, .activity = 0}};
    PgTable *table = pg_table_create(20000, "public", "t");
    Field fields[COUNT_OF(types)];
    PgColumn columns[COUNT_OF(types)];

    for (uint32_t i = 0; i < COUNT_OF(types); i++) {
        fields[i] = (Field){names[i], pg_type_default(types[i]), .required = i == 0,
                            .is_key = i == 0, .origin = 2 * i + 1};
        columns[i] = (PgColumn){
            .note = {.type_schema = "public",
                     .type_name = "type",
                     .category = types[i].is_array ? 'E' : 'N',
                     .is_array = types[i].is_array,
                     .labels = {labels, types[i].is_array ? COUNT_OF(labels) : 0}},
            .type_name = "type",
            .type_oid = types[i].oid,
            .type_modifier = types[i].modifier,
            .definition = types[i].is_array ? "11 -22" : "",
            .version = 700 + (i == 1 ? step : 0),
            .alias = i == 1 ? "cost" : NULL,
            .decoder = value_decoder(types[i], fields[i].type),
        };
    }
    table->base.schema = (Schema){fields, 2 + step};
    table->columns = columns;
    table->highest = pg_table_number(table, 1 + step);
    table->leaves = leaves;
    table->leaf_count = COUNT_OF(leaves);
    table->lapsed = (TextList){names, step};
    pg_table_hide(table, 2);
    pg_table_finish(table);
    buffer_printf(bytes, "%s\n%s\n", table->base.description.table,
                  table->base.description.columns);
    pg_table_release(table);
}

int main(int argc, char **argv)
{
    static const char *const seeds[] = {"plain", "rewritten"};
    Buffer bytes = {0};

    CHECK(argc == 2);
    for (uint32_t step = 0; step < COUNT_OF(seeds); step++) {
        append_version(&bytes, step);
        append_version(&bytes, step + 1);
        seed_file_write(argv[1], seeds[step], &bytes);
    }
    return 0;
}
