/* Rows are staged a page at a time, compressed at once, and held until their row group is full.
 * The budget is shared out as: half for the compressed pages and their dictionaries, an eighth for
 * staged rows (whose buffers may be twice as large), and a sixteenth each for one step of rows and
 * for the page indexes. */
#include "codec/parquet/writer.h"

#include <stdatomic.h>

#include "codec/parquet/footer_writer.h"
#include "codec/parquet/format.h"

enum {
    STEP_ROWS_MAX = 4096,
    GROUP_ROWS_MAX = 1 << 20,
    GROUP_ROWS_ENOUGH = 1 << 18,
    PAGE_BYTES_MIN = 256,
    ENCODERS_MAX = 4,
};

#define GROUP_BYTES_MIN (16 * KIB)
#define GROUP_BYTES_ENOUGH (12 * MIB)
#define GROUP_BYTES_MAX (128 * MIB)
#define DICTIONARY_BYTES_MAX (256 * KIB)
#define ENCODER_BUDGET_BYTES (4 * MIB)    /* each encoder takes a small part of this */
#define SHARED_STEP_BYTES_MIN (128 * KIB) /* less does not repay waking a helper */
#define SINK_BYTES_MIN (32 * KIB)         /* smaller pieces are joined before the sink sees them */

typedef struct {
    ChunkWriter chunks;
    Statistics statistics; /* of the groups that are written */
    uint64_t stored_bytes;
} ColumnWriter;

struct ParquetWriter {
    const Schema *schema;
    ParquetSink sink;
    size_t group_bytes;
    size_t step_bytes;
    Pool *helpers;
    PageEncoder encoders[ENCODERS_MAX]; /* one for each thread at work */
    size_t encoder_count;
    LeafPath *paths;
    ColumnWriter *columns; /* one for each path */
    size_t column_count;
    FooterWriter footer;
    Buffer unsent;
    uint64_t offset; /* counts `unsent` too */
    uint64_t row_count;
    size_t group_row_count;
};

/* Rows that are being appended. Each thread takes the next column that no other has. */
typedef struct {
    ParquetWriter *writer;
    const Batch *batch;
    RowRun rows;
    size_t cost;
    size_t costliest; /* the column to start with, so that the threads end together */
    atomic_size_t taken_count;
} Step;

static size_t clamp(size_t value, size_t least, size_t most)
{
    return MIN_OF(MAX_OF(value, least), most);
}

ParquetWriter *parquet_writer_create(const Schema *schema, const ParquetOptions *options,
                                     ParquetSink sink)
{
    ParquetWriter *writer = NEW(ParquetWriter);
    size_t count = schema_leaf_count(schema);
    size_t fixed_bytes = MIN_OF(count * sizeof(ColumnWriter), options->memory_bytes / 2);
    size_t budget = options->memory_bytes - fixed_bytes;
    size_t share = budget / 8 / MAX_OF(count, (size_t)1);

    writer->schema = schema;
    writer->sink = sink;
    writer->group_bytes = clamp(budget / 2, GROUP_BYTES_MIN, GROUP_BYTES_MAX);
    writer->step_bytes = writer->group_bytes / 8;
    writer->helpers = options->helpers;
    writer->encoder_count =
        options->helpers != NULL ? clamp(budget / ENCODER_BUDGET_BYTES, 1, ENCODERS_MAX) : 1;
    for (size_t i = 0; i < writer->encoder_count; i++)
        writer->encoders[i] = (PageEncoder){
            .page_bytes = clamp(share, PAGE_BYTES_MIN, PAGE_BYTES_MAX),
            .dictionary_bytes = clamp(share / 2, PAGE_BYTES_MIN / 2, DICTIONARY_BYTES_MAX)};
    writer->paths = leaf_paths_of(schema);
    writer->columns = NEW_ARRAY(ColumnWriter, count);
    writer->column_count = count;
    for (size_t i = 0; i < count; i++)
        writer->columns[i].chunks.path = &writer->paths[i];
    buffer_append_text(&writer->unsent, PARQUET_MAGIC);
    writer->offset = writer->unsent.size;
    return writer;
}

static bool send_unsent(ParquetWriter *writer, Error *err)
{
    Slice bytes = buffer_slice(&writer->unsent);

    writer->unsent.size = 0;
    return bytes.size == 0 || writer->sink.write(writer->sink.context, bytes, err);
}

static bool emit(ParquetWriter *writer, Slice bytes, Error *err)
{
    writer->offset += bytes.size;
    if (bytes.size >= SINK_BYTES_MIN)
        return send_unsent(writer, err) && writer->sink.write(writer->sink.context, bytes, err);
    buffer_append_slice(&writer->unsent, bytes);
    return writer->unsent.size < SINK_BYTES_MIN || send_unsent(writer, err);
}

static bool emit_page(ParquetWriter *writer, const EncodedPage *page, Error *err)
{
    return emit(writer, slice_make(page->header, page->header_size), err) &&
           emit(writer, slice_make(page->body, page->body_size), err);
}

static bool emit_chunk(ParquetWriter *writer, ColumnWriter *column, Error *err)
{
    const LeafPath *path = column->chunks.path;
    const EncodedChunk *chunk = &column->chunks.chunk;

    if (!chunk_writer_finish(&column->chunks, &writer->encoders[0], err))
        return false;
    if (chunk->dictionary_coded_count > 0 && !emit_page(writer, &chunk->dictionary_page, err))
        return false;
    for (size_t i = 0; i < chunk->pages.count; i++) {
        if (!emit_page(writer, &chunk->pages.items[i], err))
            return false;
    }
    footer_writer_add_chunk(&writer->footer, path, chunk);
    statistics_merge(&column->statistics, path->type, &chunk->statistics);
    column->stored_bytes += chunk->stored_bytes;
    chunk_writer_reset(&column->chunks);
    return true;
}

static size_t index_bytes(const ParquetWriter *writer)
{
    return writer->footer.column_indexes.size + writer->footer.offset_indexes.size;
}

static bool emit_indexes(ParquetWriter *writer, Error *err)
{
    uint64_t offset = writer->offset;

    if (!emit(writer, buffer_slice(&writer->footer.column_indexes), err) ||
        !emit(writer, buffer_slice(&writer->footer.offset_indexes), err))
        return false;
    footer_writer_place_indexes(&writer->footer, offset);
    return true;
}

static bool emit_group(ParquetWriter *writer, Error *err)
{
    if (writer->group_row_count == 0)
        return true;
    footer_writer_add_group(&writer->footer, writer->offset, writer->group_row_count);
    writer->group_row_count = 0;
    for (size_t i = 0; i < writer->column_count; i++) {
        if (!emit_chunk(writer, &writer->columns[i], err))
            return false;
    }
    /* Readers fetch the indexes fastest from beside the footer, but find them anywhere. */
    return index_bytes(writer) <= writer->step_bytes || emit_indexes(writer, err);
}

/* A reader gives each row group to one thread, so a group that is large enough ends there. */
static bool group_is_full(const ParquetWriter *writer)
{
    size_t memory = 0;

    for (size_t i = 0; i < writer->column_count; i++)
        memory += chunk_writer_memory(&writer->columns[i].chunks);
    return memory >= writer->group_bytes || writer->group_row_count == GROUP_ROWS_MAX ||
           (memory >= GROUP_BYTES_ENOUGH && writer->group_row_count >= GROUP_ROWS_ENOUGH);
}

static void weigh_step(Step *step)
{
    size_t greatest = 0;

    step->cost = 0;
    for (size_t i = 0; i < step->writer->column_count; i++) {
        const LeafPath *path = &step->writer->paths[i];
        size_t cost = stage_cost(path, &step->batch->columns[path->position], step->rows);

        step->cost += cost;
        if (cost > greatest) {
            greatest = cost;
            step->costliest = i;
        }
    }
}

/* Leaves it the rows to append before looking again at whether the group is full. */
static void shorten_step(Step *step)
{
    const ParquetWriter *writer = step->writer;
    size_t *count = &step->rows.count;

    *count =
        MIN_OF(MIN_OF(*count, (size_t)STEP_ROWS_MAX), GROUP_ROWS_MAX - writer->group_row_count);
    for (weigh_step(step); *count > 1 && step->cost > writer->step_bytes; weigh_step(step))
        *count = clamp(*count * writer->step_bytes / step->cost, 1, *count / 2);
}

static bool append_columns(void *context, size_t encoder, Error *err)
{
    Step *step = context;
    ParquetWriter *writer = step->writer;
    size_t count = writer->column_count;

    for (size_t taken; (taken = atomic_fetch_add(&step->taken_count, 1)) < count;) {
        ChunkWriter *chunks = &writer->columns[(step->costliest + taken) % count].chunks;

        if (!chunk_writer_append(chunks, &writer->encoders[encoder],
                                 &step->batch->columns[chunks->path->position], step->rows, err))
            return false;
    }
    return true;
}

static bool append_step(Step *step, Error *err)
{
    const ParquetWriter *writer = step->writer;

    if (writer->encoder_count == 1 || step->cost < SHARED_STEP_BYTES_MIN)
        return append_columns(step, 0, err);
    return pool_for_each(writer->helpers, writer->encoder_count, append_columns, step, err);
}

bool parquet_writer_append(ParquetWriter *writer, const Batch *batch, const uint32_t *rows,
                           size_t count, Error *err)
{
    CHECK(batch->column_count == writer->schema->count);
    CHECK(rows != NULL || count <= batch->count);
    for (size_t done = 0; done < count;) {
        Step step = {writer, batch,
                     .rows = {.numbers = rows, .first = done, .count = count - done}};

        shorten_step(&step);
        if (!append_step(&step, err))
            return false;
        done += step.rows.count;
        writer->row_count += step.rows.count;
        writer->group_row_count += step.rows.count;
        if (group_is_full(writer) && !emit_group(writer, err))
            return false;
    }
    return true;
}

uint64_t parquet_writer_size(const ParquetWriter *writer)
{
    uint64_t size = writer->offset + index_bytes(writer) + writer->footer.metadata.size;

    for (size_t i = 0; i < writer->column_count; i++)
        size += chunk_writer_size(&writer->columns[i].chunks);
    return size;
}

bool parquet_writer_end_pages(ParquetWriter *writer, Error *err)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        if (!chunk_writer_flush(&writer->columns[i].chunks, &writer->encoders[0], err))
            return false;
    }
    return true;
}

static bool emit_footer(ParquetWriter *writer, Error *err)
{
    size_t start = writer->unsent.size;

    footer_writer_encode(&writer->footer, writer->schema, &writer->unsent);
    CHECK(writer->unsent.size - start <= UINT32_MAX);
    uint32_t length = (uint32_t)(writer->unsent.size - start);

    buffer_append(&writer->unsent, &length, sizeof length);
    buffer_append_text(&writer->unsent, PARQUET_MAGIC);
    writer->offset += writer->unsent.size - start;
    return send_unsent(writer, err);
}

static ParquetColumnSummary summarise_column(const ColumnWriter *column, Arena *arena)
{
    const Statistics *statistics = &column->statistics;
    ParquetColumnSummary summary = {.stored_bytes = column->stored_bytes};

    if (column->chunks.path->repetition_max > 0)
        return summary;
    summary.null_count = statistics->null_count;
    summary.nan_count = statistics->nan_count;
    summary.has_bounds = statistics->has_bounds;
    summary.least = arena_slice(arena, bound_slice(&statistics->least));
    summary.greatest = arena_slice(arena, bound_slice(&statistics->greatest));
    return summary;
}

bool parquet_writer_finish(ParquetWriter *writer, Arena *arena, ParquetSummary *out, Error *err)
{
    if (!emit_group(writer, err) || !emit_indexes(writer, err) || !emit_footer(writer, err))
        return false;
    size_t group_count = writer->footer.groups.count;
    ParquetColumnSummary *columns = ARENA_ARRAY(arena, ParquetColumnSummary, writer->column_count);
    uint64_t *offsets = ARENA_ARRAY(arena, uint64_t, group_count);

    for (size_t i = 0; i < writer->column_count; i++)
        columns[i] = summarise_column(&writer->columns[i], arena);
    for (size_t i = 0; i < group_count; i++)
        offsets[i] = writer->footer.groups.items[i].offset;
    *out = (ParquetSummary){.row_count = writer->row_count,
                            .file_bytes = writer->offset,
                            .columns = columns,
                            .group_offsets = offsets,
                            .group_count = group_count};
    return true;
}

void parquet_writer_free(ParquetWriter *writer)
{
    if (writer == NULL)
        return;
    for (size_t i = 0; i < writer->column_count; i++)
        chunk_writer_free(&writer->columns[i].chunks);
    free(writer->columns);
    free(writer->paths);
    for (size_t i = 0; i < writer->encoder_count; i++)
        page_encoder_free(&writer->encoders[i]);
    footer_writer_free(&writer->footer);
    buffer_free(&writer->unsent);
    free(writer);
}
