#include "pipeline/gaps.h"

#include "base/log.h"
#include "pipeline/requests.h"

bool gaps_check_origin(const Session *session, const Mirror *mirror, Error *err)
{
    const Checkpoints *checkpoints = &session->checkpoints;

    if (!mirror->stored.is_of_other_source ||
        (mirror->stored.era < checkpoints->era && !checkpoints->is_of_other_source))
        return true;
    error_set(err, ERROR_GAP,
              "%s was mirrored from another source, or from this one before a restore or a "
              "failover that lost commits, which leaves a gap: it was [%s] and is now [%s]",
              mirror->label, table_stamp(mirror->table).source, source_identity(session->source));
    if (!session_has_stream(session))
        return error_hint(err, "check --source; if it is right, stop any sync that writes the "
                               "table, and add --on-gap copy");
    return error_hint(err, "check --source; if it is right, " CURE_LOG_GAP);
}

bool gaps_check_history(const Session *session, const Mirror *mirror, const RollEntry *entry,
                        Error *err)
{
    const char *position = table_stamp(mirror->table).position;
    const char *recorded = entry ? entry->recorded.position : NULL;

    if (!table_check_history(mirror->table, err))
        error_wrap(err, "there is a gap in %s", mirror->label);
    else if (recorded != NULL && source_is_position(session->source, recorded) &&
             !source_covers(session->source, position, recorded))
        error_set(err, ERROR_GAP,
                  "the lake table of %s was rolled back, which leaves a gap: it is at %s, but had "
                  "reached %s",
                  mirror->label, position, recorded);
    else
        return true;
    return error_hint(err, CURE_TABLE_GAP, mirror->label);
}

bool gaps_may_copy(const Session *session, const Mirror *mirror)
{
    return session->config->on_gap == ON_GAP_COPY ||
           requests_concern(session->requests, mirror->head);
}

void gaps_warn(const Error *gap, const char *what)
{
    log_warn("%s; so %s will be copied again", gap->message, what);
}

static void list_as_behind(Roll *behind, const char *label, TableName name)
{
    LIST_PUSH(&behind->entries, (RollEntry){.label = label, .name = name, .is_behind = true});
}

bool gaps_begin_era(Session *session, const Roll *roll, const char *cause, Error *err)
{
    int64_t era = session->checkpoints.era;
    Roll behind = {0};

    for (size_t i = 0; i < roll->entries.count; i++)
        list_as_behind(&behind, roll->entries.items[i].label, roll->entries.items[i].name);
    for (size_t i = 0; i < session->mirrors.count; i++) {
        const Mirror *mirror = session->mirrors.items[i];

        CHECK(!mirror->resumes);
        for (; mirror != NULL; mirror = mirror->companion) {
            era = MAX_OF(era, mirror->stored.era); /* the checkpoints may have been restored */
            if (mirror->stored.has_position && mirror->stored.state != MIRROR_RETIRED)
                list_as_behind(&behind, mirror->label, mirror->name);
        }
    }
    roll_sort(&behind);
    bool ok = checkpoints_start_over(&session->checkpoints, session->lake, era + 1, cause,
                                     roll_format_behind(&behind, &behind.arena), err);

    roll_free(&behind);
    return ok;
}

bool gaps_mark(const Session *session, Mirror *mirror, const char *cause, Error *err)
{
    const Stored *stored = &mirror->stored;

    return stored->copy != NULL || stored->era >= session->checkpoints.era ||
           !mirror_state_follows(stored->state) ||
           mirror_mark(mirror, session->lake, session->source,
                       &(MirrorUpdate){.state = MIRROR_BEHIND, .cause = cause}, err);
}
