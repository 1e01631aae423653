/* A block is its size and checksum, and then for each column its counts and its buffers as they are
 * in memory. */
#include "lake/iceberg/sort/spill.h"

#include <xxhash.h>

#include "base/reader.h"

typedef struct {
    size_t size;
    uint64_t checksum;
} BlockHead;

typedef struct {
    size_t count;
    size_t absent_count;
    size_t end_bytes;
    size_t value_bytes;
} ColumnHead;

typedef struct {
    RowStream stream;
    const Scratch *scratch;
    Spill left;
    Buffer bytes;
    Batch block; /* its buffers borrow from `bytes` */
} SpillStream;

static void pack_column(const Column *column, Buffer *out)
{
    ColumnHead head = {column->count, column->absent_count, column->ends.size, column->values.size};

    buffer_append(out, &head, sizeof head);
    buffer_append_slice(out, buffer_slice(&column->states));
    buffer_append_slice(out, buffer_slice(&column->ends));
    buffer_append_slice(out, buffer_slice(&column->values));
    if (column->elements != NULL)
        pack_column(column->elements, out);
    for (size_t i = 0; i < column->member_count; i++)
        pack_column(&column->members[i], out);
}

bool spill_append(Spill *spill, Scratch *scratch, const Batch *block, Error *err)
{
    size_t heads_size = 0;
    Buffer bytes = {0};
    BlockHead head;

    if (spill->size == 0)
        spill->offset = scratch->size;
    CHECK(spill->offset + spill->size == scratch->size && block->count > 0);
    for (size_t i = 0; i < block->column_count; i++) {
        Type type = block->columns[i].type;

        heads_size += type_leaf_count(type) * (1 + type_depth(type)) * sizeof(ColumnHead);
    }
    buffer_reserve(&bytes, sizeof head + heads_size + batch_size(block));
    bytes.size = sizeof head;
    for (size_t i = 0; i < block->column_count; i++)
        pack_column(&block->columns[i], &bytes);
    head.size = bytes.size - sizeof head;
    head.checksum = XXH3_64bits_withSeed(bytes.data + sizeof head, head.size, scratch->size);
    memcpy(bytes.data, &head, sizeof head);
    spill->size += bytes.size;
    spill->block_bytes_max = MAX_OF(spill->block_bytes_max, head.size);
    bool ok = scratch_append(scratch, buffer_slice(&bytes), err);

    buffer_free(&bytes);
    return ok;
}

static Buffer borrow(Reader *reader, size_t size)
{
    return (Buffer){(uint8_t *)reader_slice(reader, size).data, size, size};
}

static void unpack_column(Reader *reader, Column *column)
{
    ColumnHead head;

    reader_copy(reader, &head, sizeof head);
    column->count = head.count;
    column->absent_count = head.absent_count;
    column->states = borrow(reader, head.count);
    column->ends = borrow(reader, head.end_bytes);
    column->values = borrow(reader, head.value_bytes);
    if (column->elements != NULL)
        unpack_column(reader, column->elements);
    for (size_t i = 0; i < column->member_count; i++)
        unpack_column(reader, &column->members[i]);
}

static void return_buffers(Column *column)
{
    column->states = column->ends = column->values = (Buffer){0};
    if (column->elements != NULL)
        return_buffers(column->elements);
    for (size_t i = 0; i < column->member_count; i++)
        return_buffers(&column->members[i]);
}

static bool take_bytes(SpillStream *self, void *out, size_t size, Error *err)
{
    CHECK(size <= self->left.size);
    self->left.offset += size;
    self->left.size -= size;
    return scratch_read(self->scratch, self->left.offset - size, out, size, err);
}

static bool read_block(SpillStream *self, Error *err)
{
    uint64_t offset = self->left.offset;
    BlockHead head;

    self->bytes.size = 0;
    uint8_t *room = buffer_reserve(&self->bytes, self->left.block_bytes_max);

    if (!take_bytes(self, &head, sizeof head, err))
        return false;
    self->bytes.size = MIN_OF(head.size, MIN_OF(self->left.size, self->left.block_bytes_max));
    if (!take_bytes(self, room, self->bytes.size, err))
        return false;
    if (self->bytes.size == head.size &&
        XXH3_64bits_withSeed(room, head.size, offset) == head.checksum)
        return true;
    error_set(err, ERROR_FATAL, "rows that were set aside in %s came back damaged",
              self->scratch->folder);
    return error_hint(err, "check that disk, or choose another --cache-dir; nothing was lost");
}

static bool next_block(RowStream *stream, RowView *out, Error *err)
{
    SpillStream *self = (SpillStream *)stream;

    *out = (RowView){0};
    if (self->left.size == 0)
        return true;
    if (!read_block(self, err))
        return false;
    Reader reader = reader_over(buffer_slice(&self->bytes));

    for (size_t i = 0; i < self->block.column_count; i++)
        unpack_column(&reader, &self->block.columns[i]);
    CHECK(!reader.failed);
    self->block.count = self->block.columns[0].count;
    *out = row_view_all(&self->block);
    return true;
}

static void free_stream(RowStream *stream)
{
    SpillStream *self = (SpillStream *)stream;

    for (size_t i = 0; i < self->block.column_count; i++)
        return_buffers(&self->block.columns[i]);
    batch_free(&self->block);
    buffer_free(&self->bytes);
    free(self);
}

RowStream *spill_read(Spill spill, const Scratch *scratch, const Schema *schema)
{
    SpillStream *self = NEW(SpillStream);

    *self = (SpillStream){.stream = {next_block, free_stream}, .scratch = scratch, .left = spill};
    batch_init(&self->block, schema);
    return &self->stream;
}
