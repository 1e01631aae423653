#include "row/changes.h"

void changes_init(ChangeBatch *changes, const Schema *schema)
{
    *changes = (ChangeBatch){0};
    batch_init(&changes->rows, schema);
    column_init(&changes->marks, (Type){.kind = TYPE_STRING});
}

void changes_free(ChangeBatch *changes)
{
    batch_free(&changes->rows);
    buffer_free(&changes->kinds);
    column_free(&changes->marks);
    buffer_free(&changes->mark_starts);
    buffer_free(&changes->commits);
}

size_t changes_size(const ChangeBatch *changes)
{
    return batch_size(&changes->rows) + changes->kinds.size + column_size(&changes->marks) +
           changes->mark_starts.size + changes->commits.size;
}

void changes_mark(ChangeBatch *changes, Slice mark, ChangeCommit commit)
{
    size_t count = changes->marks.count;
    uint32_t start = (uint32_t)changes->rows.count;

    if (count > 0 && slice_equal(column_bytes(&changes->marks, count - 1), mark))
        return;
    column_append_bytes(&changes->marks, mark);
    buffer_append(&changes->mark_starts, &start, sizeof start);
    buffer_append(&changes->commits, &commit, sizeof commit);
}

size_t changes_mark_start(const ChangeBatch *changes, size_t index)
{
    uint32_t start;

    if (index == changes->marks.count)
        return changes->rows.count;
    memcpy(&start, changes->mark_starts.data + index * sizeof start, sizeof start);
    return start;
}

ChangeCommit changes_commit(const ChangeBatch *changes, size_t index)
{
    ChangeCommit commit;

    memcpy(&commit, changes->commits.data + index * sizeof commit, sizeof commit);
    return commit;
}

size_t changes_transaction_of(const ChangeBatch *changes, size_t row)
{
    size_t low = 0;
    size_t high = changes->marks.count;

    CHECK(high > 0);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        if (changes_mark_start(changes, middle) <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

Slice changes_mark_of(const ChangeBatch *changes, size_t row)
{
    return column_bytes(&changes->marks, changes_transaction_of(changes, row));
}

bool changes_leave_column(const Column *column, size_t first, size_t count)
{
    return column->absent_count > 0 &&
           memchr(column->states.data + first, VALUE_UNCHANGED, count) != NULL;
}

void changes_append_truncate(ChangeBatch *changes)
{
    for (size_t i = 0; i < changes->rows.column_count; i++)
        column_append_absent(&changes->rows.columns[i], VALUE_NULL);
    changes_end_row(changes, CHANGE_TRUNCATE);
}

void changes_append_from(ChangeBatch *changes, const ChangeBatch *from, size_t row)
{
    buffer_append_byte(&changes->kinds, (uint8_t)changes_kind(from, row));
    batch_append_from(&changes->rows, &from->rows, row);
}
