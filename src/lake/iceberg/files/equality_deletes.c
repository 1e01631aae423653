/* Delete files that compare the same fields are a group. Their keys go into a table, each with the
 * newest file that has it in its scope: one partition, or all. Whenever the table is full, and at
 * the end, the key columns of the data files that it may concern are read and looked up in it. */
#include "lake/iceberg/files/equality_deletes.h"

#include "base/random.h"
#include "lake/iceberg/files/file_queue.h"
#include "lake/iceberg/files/key_table.h"
#include "lake/iceberg/metadata/partition.h"

enum {
    SHARE_KEY_TABLE = 2, /* of work_bytes; two queues take a WORK_AHEAD each */
    SCOPE_GLOBAL = 0,
};

/* A key with no NULL is quicker to make, so rows with one have keys of their own kind. */
typedef enum {
    KEYS_WHOLE,
    KEYS_WITH_NULL,
    KEY_KIND_COUNT,
} KeyKind;

typedef struct {
    const LiveFile *file;
    Schema keys;     /* in the order of their ids, with the types to read them as */
    Slice partition; /* empty if it is for all */
    uint32_t scope;
} Deletes;

typedef struct {
    Slice partition;
    int64_t oldest_data;    /* the least sequence number of its data files */
    int64_t newest_deletes; /* the greatest of its keys in the table */
} Scope;

/* The keys of a batch. */
typedef struct {
    KeyEntry entries[KEY_KIND_COUNT][FILE_READ_ROWS];
    size_t counts[KEY_KIND_COUNT];
} BatchKeys;

typedef struct {
    const TableContext *context;
    const DataFileList *targets;
    EqualityVisit *visit;
    void *visit_context;
} Match;

typedef struct {
    Match match;
    LIST(Deletes) deletes; /* by partition, and then oldest first */
    LIST(Scope) scopes;    /* by partition, so the global one is first */
    KeyCodec codecs[KEY_KIND_COUNT];
    KeyTable table; /* its values are places among the deletes, from 1 */
    BatchKeys of_deletes;
    BatchKeys of_data;
    KeyEntry found[FILE_READ_ROWS];
} Group;

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_field_id(const void *a, const void *b)
{
    return compare_numbers(((const Field *)a)->id, ((const Field *)b)->id);
}

static Deletes describe(const LiveFile *file, const Schema *schema, Arena *arena)
{
    Schema keys = {ARENA_ARRAY(arena, Field, file->keys.count), 0};

    for (size_t i = 0; i < file->keys.count; i++) {
        const Field *stored = &file->keys.fields[i];
        const Field *now = schema_find_id(schema, stored->id);
        Field field = now != NULL ? *now : *stored;

        field.required = false;
        field.is_key = true;
        if (schema_find_id(&keys, field.id) == NULL)
            keys.fields[keys.count++] = field;
    }
    qsort(keys.fields, keys.count, sizeof(Field), by_field_id);
    return (Deletes){file, keys,
                     partition_is_global(file->partition) ? (Slice){0} : file->partition, 0};
}

static int compare_keys(const Schema *a, const Schema *b)
{
    int order = compare_numbers((int64_t)a->count, (int64_t)b->count);

    for (size_t i = 0; order == 0 && i < a->count; i++) {
        Type first = a->fields[i].type;
        Type second = b->fields[i].type;

        order = by_field_id(&a->fields[i], &b->fields[i]);
        order = order != 0 ? order : compare_numbers(first.kind, second.kind);
        order = order != 0 ? order : compare_numbers(first.precision, second.precision);
    }
    return order;
}

static int compare_deletes(const void *a, const void *b)
{
    const Deletes *first = a;
    const Deletes *second = b;
    int order = compare_keys(&first->keys, &second->keys);

    order = order != 0 ? order : slice_compare(first->partition, second->partition);
    return order != 0
               ? order
               : compare_numbers(first->file->sequence_number, second->file->sequence_number);
}

static int by_partition(const void *partition, const void *scope)
{
    return slice_compare(*(const Slice *)partition, ((const Scope *)scope)->partition);
}

/* That of the file's own partition, or SCOPE_GLOBAL if there are no deletes for it alone. */
static uint32_t scope_of(const Group *group, const DataFile *file)
{
    const Scope *scope = bsearch(&file->facts.partition, group->scopes.items, group->scopes.count,
                                 sizeof(Scope), by_partition);

    return scope != NULL ? (uint32_t)(scope - group->scopes.items) : SCOPE_GLOBAL;
}

static void find_scopes(Group *group, Deletes *deletes, size_t count)
{
    const DataFileList *targets = group->match.targets;

    LIST_PUSH(&group->scopes, (Scope){{0}, INT64_MAX, INT64_MIN});
    for (size_t i = 0; i < count; i++) {
        if (by_partition(&deletes[i].partition, &group->scopes.items[group->scopes.count - 1]) != 0)
            LIST_PUSH(&group->scopes, (Scope){deletes[i].partition, INT64_MAX, INT64_MIN});
        deletes[i].scope = (uint32_t)(group->scopes.count - 1);
    }
    for (size_t i = 0; i < targets->count; i++) {
        int64_t number = targets->items[i]->facts.sequence_number;
        Scope *own = &group->scopes.items[scope_of(group, targets->items[i])];
        Scope *global = &group->scopes.items[SCOPE_GLOBAL];

        own->oldest_data = MIN_OF(own->oldest_data, number);
        global->oldest_data = MIN_OF(global->oldest_data, number);
    }
}

static bool has_null(const Batch *rows, size_t row)
{
    for (size_t i = 0; i < rows->column_count; i++)
        if (column_state(&rows->columns[i], row) != VALUE_PRESENT)
            return true;
    return false;
}

/* Reads the next rows, and leaves the reader's batch empty at the end. */
static bool read_keys(const Group *group, FileReader *reader, BatchKeys *out, Error *err)
{
    const Batch *rows = &reader->rows;
    size_t counts[KEY_KIND_COUNT] = {0};
    size_t null_count = 0;

    if (!file_reader_next(reader, FILE_READ_ROWS, err))
        return false;
    for (size_t i = 0; i < rows->column_count; i++)
        null_count += rows->columns[i].absent_count;
    for (uint32_t row = 0; row < rows->count; row++) {
        if (null_count > 0 && has_null(rows, row))
            out->entries[KEYS_WITH_NULL][counts[KEYS_WITH_NULL]++].row = row;
        else
            out->entries[KEYS_WHOLE][counts[KEYS_WHOLE]++].row = row;
    }
    for (KeyKind kind = 0; kind < KEY_KIND_COUNT; kind++) {
        out->counts[kind] = counts[kind];
        if (!key_encode(&group->codecs[kind], rows, out->entries[kind], counts[kind], err))
            return false;
    }
    return true;
}

static uint32_t table_scope(uint32_t scope, KeyKind kind)
{
    return scope * KEY_KIND_COUNT + kind;
}

static bool may_concern(const Group *group, uint32_t scope, const DataFile *file)
{
    return group->scopes.items[scope].newest_deletes > file->facts.sequence_number;
}

static void match_batch(Group *group, uint32_t scope, DataFile *file, uint64_t first_row)
{
    for (KeyKind kind = 0; may_concern(group, scope, file) && kind < KEY_KIND_COUNT; kind++) {
        size_t count =
            key_table_find(&group->table, table_scope(scope, kind), group->of_data.entries[kind],
                           group->of_data.counts[kind], group->found);

        for (const KeyEntry *found = group->found; found < group->found + count; found++)
            if (live_file_applies_to(group->deletes.items[found->file - 1].file, &file->facts))
                group->match.visit(group->match.visit_context, file,
                                   (uint32_t)(first_row + found->row));
    }
}

static bool match_file(Group *group, FileReader *reader, DataFile *file, Error *err)
{
    uint32_t scope = scope_of(group, file);
    bool ok;

    while ((ok = read_keys(group, reader, &group->of_data, err)) && reader->rows.count > 0) {
        match_batch(group, SCOPE_GLOBAL, file, reader->first_row);
        if (scope != SCOPE_GLOBAL)
            match_batch(group, scope, file, reader->first_row);
    }
    return ok;
}

static FileQueue start_queue(const Group *group)
{
    const TableContext *context = group->match.context;

    return (FileQueue){.context = context, .ahead_bytes = context_work_bytes(context, WORK_AHEAD)};
}

static FileRead plan_read(const Group *group, const LiveFile *file)
{
    return (FileRead){.file = file, .schema = &group->codecs[KEYS_WITH_NULL].fields};
}

/* Visits the rows that the keys in the table mean. */
static bool match_table(Group *group, Error *err)
{
    FileQueue queue = start_queue(group);
    DataFileList files = {0};
    FileReader *reader;
    bool ok = true;

    for (size_t i = 0; i < group->match.targets->count; i++) {
        DataFile *file = group->match.targets->items[i];

        if (may_concern(group, SCOPE_GLOBAL, file) ||
            may_concern(group, scope_of(group, file), file)) {
            LIST_PUSH(&files, file);
            LIST_PUSH(&queue.reads, plan_read(group, &file->facts));
        }
    }
    for (size_t i = 0; ok && i < files.count; i++)
        ok =
            file_queue_next(&queue, &reader, err) && match_file(group, reader, files.items[i], err);
    file_queue_free(&queue);
    free(files.items);
    return ok;
}

static bool make_room(Group *group, Error *err)
{
    if (!match_table(group, err))
        return false;
    key_table_clear(&group->table);
    for (size_t i = 0; i < group->scopes.count; i++)
        group->scopes.items[i].newest_deletes = INT64_MIN;
    return true;
}

static bool take_batch(Group *group, uint32_t index, Error *err)
{
    const Deletes *deletes = &group->deletes.items[index];

    for (KeyKind kind = 0; kind < KEY_KIND_COUNT; kind++) {
        for (size_t i = 0; i < group->of_deletes.counts[kind]; i++) {
            if (key_table_is_full(&group->table) && !make_room(group, err))
                return false;
            key_table_put(&group->table, (KeySlot){group->of_deletes.entries[kind][i].key,
                                                   table_scope(deletes->scope, kind), index + 1});
            group->scopes.items[deletes->scope].newest_deletes = deletes->file->sequence_number;
        }
    }
    return true;
}

static bool take_deletes(Group *group, Error *err)
{
    FileQueue queue = start_queue(group);
    FileReader *reader;
    bool ok = true;

    for (size_t i = 0; i < group->deletes.count; i++)
        LIST_PUSH(&queue.reads, plan_read(group, group->deletes.items[i].file));
    for (uint32_t i = 0; ok && i < group->deletes.count; i++) {
        ok = file_queue_next(&queue, &reader, err);
        while (ok && (ok = read_keys(group, reader, &group->of_deletes, err)) &&
               reader->rows.count > 0)
            ok = take_batch(group, i, err);
    }
    file_queue_free(&queue);
    return ok;
}

static bool match_group(Match match, Deletes *deletes, size_t count, Arena *arena, Error *err)
{
    Group *group = NEW(Group);
    Schema whole = schema_copy(&deletes->keys, arena);
    uint64_t key_count = 0;

    group->match = match;
    find_scopes(group, deletes, count);
    for (size_t i = 0; i < count; i++) {
        if (group->scopes.items[deletes[i].scope].oldest_data < deletes[i].file->sequence_number) {
            LIST_PUSH(&group->deletes, deletes[i]);
            key_count += MIN_OF(deletes[i].file->row_count, UINT32_MAX);
        }
    }
    for (size_t i = 0; i < whole.count; i++)
        whole.fields[i].required = true;
    key_codec_init(&group->codecs[KEYS_WHOLE], &whole, random_u64());
    key_codec_init(&group->codecs[KEYS_WITH_NULL], &deletes->keys, random_u64());
    key_table_init(&group->table, key_count, match.context->work_bytes / SHARE_KEY_TABLE);
    bool ok = take_deletes(group, err) && match_table(group, err);

    key_table_free(&group->table);
    for (KeyKind kind = 0; kind < KEY_KIND_COUNT; kind++)
        key_codec_free(&group->codecs[kind]);
    free(group->deletes.items);
    free(group->scopes.items);
    free(group);
    return ok;
}

bool equality_deletes_match(const TableContext *context, const Schema *schema,
                            const LiveFile *const *deletes, size_t count,
                            const DataFileList *targets, EqualityVisit *visit, void *visit_context,
                            Error *err)
{
    Match match = {context, targets, visit, visit_context};
    Arena arena = {0};
    Deletes *all = ARENA_ARRAY(&arena, Deletes, count);
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        CHECK(deletes[i]->keys.count > 0);
        all[i] = describe(deletes[i], schema, &arena);
    }
    qsort(all, count, sizeof *all, compare_deletes);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && compare_keys(&all[first].keys, &all[end].keys) == 0)
            end++;
        ok = match_group(match, all + first, end - first, &arena, err);
    }
    arena_free(&arena);
    return ok;
}
