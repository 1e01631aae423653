#include "pipeline/aside.h"

#include <xxhash.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

enum {
    ERRAND_LIMIT_MS = 5000
};

Errand aside_errand(void)
{
    return (Errand){.deadline_ms = clock_monotonic_ms() + ERRAND_LIMIT_MS, .is_impatient = true};
}

static uint64_t digest_of(const char *text)
{
    return XXH3_64bits(text, strlen(text)) | 1;
}

/* Several pipelines and lakes may share the cache. */
void aside_find_folder(Session *session)
{
    if (session_has_stream(session) && checkpoints_position(&session->checkpoints) != NULL)
        session->park_folder =
            arena_printf(&session->arena, "%s/parks/%s-%s", session->config->cache_folder,
                         table_uuid(session->checkpoints.table), session->config->name);
}

static void keep_record(Mirror *mirror, ParkRecord record)
{
    record.from = arena_text(&mirror->arena, record.from);
    record.until = arena_text(&mirror->arena, record.until);
    mirror->parked = record;
    text_replace(&mirror->standing.position, record.from);
}

bool aside_begin(const Session *session, Mirror *mirror, SourceDescription description,
                 const RollEntry *entry)
{
    const char *position = mirror->standing.position;

    if (position == NULL && entry != NULL)
        position = entry->recorded.position;
    if (session->park_folder == NULL || description.table == NULL || position == NULL ||
        !source_is_position(session->source, position))
        return false;
    park_name(&mirror->park);
    keep_record(mirror, (ParkRecord){.ticket = park_ticket(&mirror->park),
                                     .description = digest_of(description.table),
                                     .from = position,
                                     .until = position});
    return true;
}

static bool resume(const Session *session, Mirror *mirror, SourceDescription description,
                   const ParkRecord *record, Error *err)
{
    const Source *source = session->source;

    if (session->park_folder == NULL || !source_is_position(source, record->from) ||
        !source_is_position(source, record->until) ||
        !source_covers(source, record->until, checkpoints_position(&session->checkpoints)))
        return error_set(err, ERROR_FATAL, "they do not reach the pipeline's position");
    if (description.table == NULL || record->description != digest_of(description.table))
        return error_set(err, ERROR_FATAL, "it has been altered since");
    return park_resume(&mirror->park, session->park_folder, record->ticket, err);
}

bool aside_resume(const Session *session, Mirror *mirror, SourceDescription description,
                  const ParkRecord *record)
{
    Error err;

    if (resume(session, mirror, description, record, &err)) {
        keep_record(mirror, *record);
        return true;
    }
    log_warn("%s needs a copy, as the changes that were kept for it cannot be used: %s",
             mirror->label, err.message);
    return false;
}

static void mark(const Session *session, Mirror *mirror, const Error *cause)
{
    MirrorUpdate update = {.state = mirror->stored.state,
                           .is_aside = true,
                           .cause = cause->message,
                           .cure = cause->hint[0] != '\0' ? cause->hint : NULL};
    Errand errand = aside_errand();
    const Errand *before = errand_switch(&errand);
    Error err;

    if (!mirror_mark(mirror, session->lake, session->source, &update, &err))
        log_error(LOG_DEBUG, &err);
    errand_switch(before);
}

void aside_close(const Session *session, Mirror *mirror)
{
    const Trouble *trouble = troubles_find(session->troubles, mirror->name);

    for (Mirror *table = mirror; trouble != NULL && table != NULL; table = table->companion)
        if (table->table != NULL && !table->is_foreign && mirror_state_follows(table->stored.state))
            mark(session, table, &trouble->error);
    mirror_close(mirror);
    mirror->is_holding =
        mirror->resumes && (mirror_log(mirror) != NULL || session->traits.has_only_log);
    if (!mirror->resumes) {
        park_close(&mirror->park);
        mirror->parked = (ParkRecord){0};
    }
    mirror->resumes = false;
}

bool aside_takes(Mirror *mirror, const SourceTable *version)
{
    const Layout *layout = layout_follow(NULL, version, NULL);
    uint64_t fields = digest_of(layout->fields);

    layout_release(layout);
    if (mirror->parked.fields == 0)
        mirror->parked.fields = fields;
    return mirror->parked.fields == fields;
}

bool aside_fits(const Session *session, const Mirror *mirror)
{
    const Stored *stored = &mirror->stored;
    Error err;

    return mirror_state_follows(stored->state) && !stored->is_of_other_source &&
           stored->era >= session->checkpoints.era &&
           (stored->state != MIRROR_PARTIAL || session->config->copy == COPY_NEVER) &&
           stored->layout->identity != NULL &&
           digest_of(stored->layout->description.table) == mirror->parked.description &&
           source_covers(session->source, table_stamp(mirror->table).position,
                         mirror->parked.from) &&
           table_check_history(mirror->table, &err);
}
