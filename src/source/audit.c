#include "source/audit.h"

bool audit_open(const SourceOptions *options, Audit **out, Error *err)
{
    const AuditDriver *driver;

    if (!source_find_audit(options->address, &driver, err) || !driver->open(options, out, err))
        return false;
    (*out)->driver = driver;
    return true;
}

void audit_close(Audit *audit)
{
    if (audit != NULL)
        audit->driver->close(audit);
}

bool audit_freeze(Audit *audit, AuditCheckpoint checkpoint, size_t reader_count, Error *err)
{
    return audit->driver->freeze(audit, checkpoint, reader_count, err);
}

bool audit_is_later(const Audit *audit, const char *a, const char *b)
{
    return audit->driver->is_later(a, b);
}

bool audit_identify(Audit *audit, SourceDescription description, AuditName *out, Error *err)
{
    return audit->driver->identify(audit, description, out, err);
}

bool audit_add(Audit *audit, const AuditSubject *subject, const AuditTable **out, Error *err)
{
    return audit->driver->add(audit, subject, out, err);
}

bool audit_read_changes(Audit *audit, const ChangeVisitor *visitor, Error *err)
{
    return audit->driver->read_changes(audit, visitor, err);
}

bool audit_read_chunk(Audit *audit, size_t reader, const AuditTable *table, size_t chunk,
                      RowVisitor visitor, Error *err)
{
    CHECK(chunk < table->chunk_count);
    return audit->driver->read_chunk(audit, reader, table, chunk, visitor, err);
}

bool audit_watch(Audit *audit, Error *err)
{
    return audit->driver->watch(audit, err);
}

bool audit_confirm(Audit *audit, const AuditTable *table, Error *err)
{
    return audit->driver->confirm(audit, table, err);
}

bool audit_refuse_type(const Field *field, Error *err)
{
    char name[TYPE_TEXT_SIZE];

    error_set(err, ERROR_USAGE, "the lake holds its column \"%s\" as %s, which no `types` asks for",
              field->name, type_format(field->type, name));
    return error_hint(
        err, "give verify the --config that it was made with, or let walberg sync copy it anew");
}
