#include "lake/iceberg/files/file_writer.h"

#include "base/random.h"

/* Nothing names the file yet, so whatever became of a write, the table is as it was. */
static bool write_failed(Error *err)
{
    if (err->kind == ERROR_UNKNOWN)
        err->kind = ERROR_RETRY;
    return false;
}

static bool write_bytes(void *context, Slice bytes, Error *err)
{
    FileWriter *writer = context;

    return store_upload_write(writer->upload, bytes, err) || write_failed(err);
}

bool file_writer_open(FileWriter *writer, const TableContext *context, Content content,
                      const Schema *schema, Error *err)
{
    ParquetOptions options = {.memory_bytes = context_work_bytes(context, WORK_PARQUET)};

    return file_writer_open_with(writer, context, content, schema, &options, err);
}

bool file_writer_open_with(FileWriter *writer, const TableContext *context, Content content,
                           const Schema *schema, const ParquetOptions *options, Error *err)
{
    WrittenFile *file = NEW(WrittenFile);
    char name[UUID_TEXT_SIZE];
    StoreUpload *upload;

    random_uuid(name);
    file->entry.content = content;
    file->entry.schema = schema_copy(schema, &file->arena);
    file->entry.location =
        arena_printf(&file->arena, "%s/data/%s%s.parquet", ledger_location(context->ledger), name,
                     content == CONTENT_DATA ? "" : "-deletes");
    if (!store_upload_open(context->options->store, file->entry.location, &upload, err)) {
        written_file_free(file);
        return write_failed(err);
    }
    *writer = (FileWriter){.context = context, .file = file, .upload = upload};
    writer->parquet = parquet_writer_create(schema, options, (ParquetSink){write_bytes, writer});
    return true;
}

bool file_writer_append(FileWriter *writer, const Batch *batch, const uint32_t *rows, size_t count,
                        Error *err)
{
    return parquet_writer_append(writer->parquet, batch, rows, count, err);
}

bool file_writer_finish(FileWriter *writer, WrittenFile **out, Error *err)
{
    WrittenFile *file = writer->file;

    if (!parquet_writer_finish(writer->parquet, &file->arena, &file->entry.summary, err)) {
        file_writer_abort(writer);
        return false;
    }
    parquet_writer_free(writer->parquet);
    bool ok = store_upload_finish(writer->upload, err);

    if (ok)
        *out = file;
    else
        written_file_remove(file, writer->context);
    *writer = (FileWriter){0};
    return ok || write_failed(err);
}

void file_writer_abort(FileWriter *writer)
{
    parquet_writer_free(writer->parquet);
    store_upload_abort(writer->upload);
    written_file_free(writer->file);
    *writer = (FileWriter){0};
}

void written_file_free(WrittenFile *file)
{
    if (file != NULL)
        arena_free(&file->arena);
    free(file);
}

void written_file_remove(WrittenFile *file, const TableContext *context)
{
    if (file != NULL)
        trash_add(context->trash, file->entry.location);
    written_file_free(file);
}
