#include "query/tables/shelf.h"

#include "base/text.h"

/* For parsed metadata, manifests, deleted rows and checkpoints. */
#define MEMORY_BYTES_MAX (256 * MIB)

bool shelf_open(const ShelfOptions *options, Shelf **out, Error *err)
{
    Shelf *shelf = NEW(Shelf);
    char *folder = text_format("%s/objects", options->cache_folder);

    shelf->options = *options;
    shelf->cache = cache_create(MEMORY_BYTES_MAX);
    shelf->oids = oid_registry_create();
    shelf->files = file_cache_create(options->store, folder, options->cache_bytes);
    shelf->unpacker = unpacker_create(shelf->cache, folder, options->cache_bytes);
    free(folder);
    LakeReaderOptions reading = {options->store, options->catalog, options->patience, shelf->cache};

    if (!lake_reader_open(&reading, &shelf->reader, err)) {
        shelf_close(shelf);
        return false;
    }
    *out = shelf;
    return true;
}

void shelf_close(Shelf *shelf)
{
    if (shelf == NULL)
        return;
    unpacker_free(shelf->unpacker);
    file_cache_free(shelf->files);
    lake_reader_close(shelf->reader);
    oid_registry_free(shelf->oids);
    cache_free(shelf->cache);
    free(shelf);
}

void shelf_enter(Shelf *shelf, const Interrupt *interrupt, ShelfVisit *visit)
{
    /* An outage that ended earlier queries may be over. */
    if (shelf->options.patience != NULL)
        patience_renew(shelf->options.patience);
    visit->interrupt = interrupt;
    visit->errand = (Errand){.cancel = interrupt->cancel, .deadline_ms = interrupt->deadline_ms};
    visit->before = errand_switch(&visit->errand);
}

bool shelf_leave(ShelfVisit *visit, bool ok, SqlError *err)
{
    errand_switch(visit->before);
    return (ok || interrupt_check(visit->interrupt, err)) && ok;
}

bool shelf_blame(TableName name, SqlError *err)
{
    error_wrap(&err->error, "cannot read %s.%s", name.space, name.name);
    return sql_classify(err, err->error.kind == ERROR_DECISION ? SQLSTATE_NOT_SUPPORTED
                                                               : SQLSTATE_IO_ERROR);
}
