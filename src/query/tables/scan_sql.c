#include "query/tables/scan_sql.h"

#include <inttypes.h>

#include "base/text.h"
#include "query/tables/duck_text.h"
#include "query/tables/file_outline.h"
#include "query/tables/nested_sql.h"
#include "query/tables/table_relation.h"

/* Files that one read_parquet reads, since they take the same SQL. */
typedef struct {
    Buffer select;
    Buffer schema;
    Buffer paths;
    LIST(Slice) deleted;
    bool has_deletes;
} Group;

typedef struct {
    const Scan *scan;
    const MomentTable *table;
    bool has_json; /* without such a column, all files take the same */
    LIST(Group) groups;
} Grouping;

static void group_free(Group *group)
{
    buffer_free(&group->select);
    buffer_free(&group->schema);
    buffer_free(&group->paths);
    free(group->deleted.items);
}

bool scan_reads_files(const Scan *scan)
{
    for (size_t i = 0; i < scan->relation->column_count; i++)
        if (scan->reads[i])
            return true;
    return false;
}

static void add_column(Group *group, const TableColumn *column, size_t index, const Outline *root)
{
    const Outline *stored = outline_find(root, column->id);
    const char *comma = group->select.size > 0 ? ", " : "";
    char *name = text_format("f%zu", index);
    Buffer type = {0};

    buffer_append_text(&group->select, comma);
    if (table_column_is_json(column))
        nested_append_json(&group->select, column, stored, name);
    else
        buffer_append_text(&group->select, name);
    buffer_printf(&group->select, " AS c%zu", index);

    nested_append_type(&type, column, stored);
    buffer_printf(&group->schema, "%s%" PRId32 ": {name: '%s', type: ", comma, column->id, name);
    duck_append_literal(&group->schema, buffer_text(&type));
    buffer_append_text(&group->schema, ", default_value: NULL}");
    buffer_free(&type);
    free(name);
}

static Group *group_for(Grouping *grouping, const Outline *root)
{
    TableColumns columns = grouping->table->columns;
    Group group = {0};

    if (grouping->groups.count > 0 && !grouping->has_json)
        return &grouping->groups.items[0];
    for (size_t i = 0; i < columns.count; i++)
        if (grouping->scan->reads[i])
            add_column(&group, &columns.items[i], i, root);
    for (size_t i = 0; i < grouping->groups.count; i++) {
        Group *other = &grouping->groups.items[i];

        if (slice_equal(buffer_slice(&other->select), buffer_slice(&group.select)) &&
            slice_equal(buffer_slice(&other->schema), buffer_slice(&group.schema))) {
            group_free(&group);
            return other;
        }
    }
    LIST_PUSH(&grouping->groups, group);
    return &grouping->groups.items[grouping->groups.count - 1];
}

static bool add_file(Grouping *grouping, Cache *cache, const ScanFile *file,
                     const UnpackRequest *place, Error *err)
{
    const FileOutline *outline;
    bool ok = file_outline_get(cache, file, place->path, grouping->table->columns,
                               grouping->scan->reads, &outline, err);

    if (ok) {
        Group *group = group_for(grouping, &outline->root);

        buffer_append_text(&group->paths, group->paths.size > 0 ? ", " : "");
        ok = duck_append_path(&group->paths, place->copy ? place->copy : place->path, err);
        LIST_PUSH(&group->deleted, file->deleted);
        group->has_deletes |= file->deleted.size > 0;
    }
    cached_release(outline);
    return ok;
}

static void append_group(ScanSql *sql, Group *group)
{
    buffer_printf(&sql->text,
                  "SELECT %s FROM read_parquet([%s], hive_partitioning = false, schema = MAP {%s})",
                  buffer_text(&group->select), buffer_text(&group->paths),
                  buffer_text(&group->schema));
    if (!group->has_deletes)
        return;
    Slice *deleted = ARENA_ARRAY(&sql->arena, Slice, group->deleted.count);

    memcpy(deleted, group->deleted.items, group->deleted.count * sizeof(Slice));
    buffer_printf(&sql->text, " WHERE wb_live(%zu, file_index, file_row_number) > 0",
                  sql->deletes.count);
    LIST_PUSH(&sql->deletes, (DeleteSet){deleted, group->deleted.count});
}

static void append_fileless(ScanSql *sql, const Scan *scan, const ScanPlan *plan)
{
    uint64_t rows = 0;

    for (size_t i = 0; i < plan->files.count; i++)
        rows += plan->files.items[i].live_rows;
    buffer_append_text(&sql->text, "SELECT ");
    for (size_t i = 0; i < scan->relation->column_count; i++) {
        if (!scan->reads[i])
            continue;
        buffer_append_text(&sql->text, "CAST(NULL AS ");
        duck_append_type(&sql->text, scan->relation->columns[i].stored);
        buffer_printf(&sql->text, ") AS c%zu, ", i);
    }
    buffer_printf(&sql->text, "true AS present FROM range(%" PRIu64 ")", rows);
}

bool scan_sql_append(ScanSql *sql, Cache *cache, const Scan *scan, const ScanPlan *plan,
                     const UnpackRequest *places, Error *err)
{
    Grouping grouping = {.scan = scan, .table = (const MomentTable *)scan->relation};
    bool ok = true;

    if (plan->files.count == 0 || !scan_reads_files(scan)) {
        append_fileless(sql, scan, plan);
        return true;
    }
    for (size_t i = 0; i < grouping.table->columns.count; i++)
        grouping.has_json |=
            scan->reads[i] && table_column_is_json(&grouping.table->columns.items[i]);
    for (size_t i = 0; ok && i < plan->files.count; i++)
        ok = add_file(&grouping, cache, &plan->files.items[i], &places[i], err);
    for (size_t i = 0; i < grouping.groups.count; i++) {
        buffer_append_text(&sql->text, i > 0 ? " UNION ALL " : "");
        append_group(sql, &grouping.groups.items[i]);
        group_free(&grouping.groups.items[i]);
    }
    free(grouping.groups.items);
    return ok;
}

void scan_sql_free(ScanSql *sql)
{
    buffer_free(&sql->text);
    free(sql->deletes.items);
    arena_free(&sql->arena);
}
