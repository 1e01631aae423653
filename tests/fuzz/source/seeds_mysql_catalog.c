#include "source/mysql/table.h"
#include "support/seed_file.h"

#define LAYOUT                                                                                  \
    "CREATE TABLE `c` (\n  `id` int NOT NULL COMMENT 'a,\\\\)',\n"                              \
    "  `p` enum('x''y') DEFAULT NULL /*!80023 INVISIBLE */,\n  PRIMARY KEY (`id`),\n"           \
    "  CONSTRAINT `f` FOREIGN KEY (`p`, `id`) REFERENCES `o`.`p` (`a`, `b`) ON DELETE CASCADE " \
    "ON UPDATE SET NULL,\n  CONSTRAINT `k` CHECK ((`id` > 0))\n) ENGINE=InnoDB"

int main(int argc, char **argv)
{
    static const char *const labels[] = {"sad", "g'l\\ad"};
    const TypeOverride types[] = {{"cost", .type.kind = TYPE_STRING},
                                  {"sad", .type.kind = TYPE_INT}};
    const TableOptions options = {"shop.t", .types = types, .type_count = COUNT_OF(types)};
    const MyAncestor ancestor = {{"shop", "p"}, true, {labels, 1}};
    MyColumn columns[] = {
        {"id",
         {MYSQL_INTEGER, 64, .is_unsigned = true},
         .not_null = true,
         .is_auto_increment = true,
         .key_place = 1,
         .origin = 1},
        {"price", {MYSQL_DECIMAL, .has_length = true, 5, 2}, .origin = 4, .alias = "cost"},
        {"mood", {MYSQL_ENUM, .labels = {labels, 2}}, "latin1", .is_generated = true, .origin = 2},
    };
    const MyDefinition definition = {.table = {"shop", "t"},
                                     .charset = "utf8mb4",
                                     .columns = columns,
                                     .count = COUNT_OF(columns),
                                     .has_primary_key = true,
                                     .ancestors = &ancestor,
                                     .ancestor_count = 1,
                                     .identity = "1f",
                                     .highest = 5,
                                     .lapsed = {labels, 1},
                                     .is_doubted = true};
    const MyTable *table =
        my_table_make(&definition, &(Selection){.options = &options, .option_count = 1}, 0);
    Buffer bytes = {0};

    CHECK(argc == 2 && table->definition.refusal == NULL);
    buffer_append_text(&bytes, table->base.description.table);
    seed_file_write(argv[1], "description", &bytes);
    buffer_append_text(&bytes, LAYOUT);
    seed_file_write(argv[1], "layout", &bytes);
    source_table_release(&table->base);
    return 0;
}
