#include "pipeline/startup.h"

#include "base/log.h"
#include "base/text.h"

/* Decides whether the table goes on from its position or starts afresh. */
static bool choose_course(Mirror *mirror, CopyMode copy, Error *err)
{
    const char *label = mirror->source->label;
    bool follows = mirror->state == MIRROR_STREAMING || mirror->state == MIRROR_PARTIAL;

    if (follows && copy == COPY_ONLY) {
        error_set(err, ERROR_DECISION, "%s follows the stream, and --copy only would end that",
                  label);
        return error_hint(err, "use --once to bring it up to date, or copy to another warehouse");
    }
    if (mirror->state == MIRROR_COPIED && copy == COPY_NEVER) {
        error_set(err, ERROR_DECISION,
                  "%s was made by --copy only, which keeps no log, so there is a gap after it",
                  label);
        return error_hint(err, "leave out --copy never: walberg then copies it anew");
    }
    if (mirror_holds_taken_rows(mirror) && copy == COPY_NEVER) {
        error_set(err, ERROR_DECISION,
                  "%s was taken over and not yet copied, so --copy never would empty it", label);
        return error_hint(err, "leave out --copy never: walberg then copies it anew");
    }
    mirror->resumes = mirror->state == MIRROR_STREAMING || (follows && copy == COPY_NEVER);
    if (!mirror->resumes)
        return true;
    mirror->position = text_copy(table_stamp(mirror->table).position);
    if (table_check_history(mirror->table, err))
        return true;
    if (err->kind == ERROR_GAP)
        error_hint(err, CURE_MOVE_AWAY, label);
    return error_wrap(err, "there is a gap in %s", label);
}

static bool open_mirror(Session *session, void *context, size_t item, Error *err)
{
    Mirror *mirror = &session->mirrors[item];

    (void)context;
    return mirror_open(mirror, session->lake, session->source, session->config, err) &&
           choose_course(mirror, session->config->copy, err);
}

static bool check_mirror(Session *session, void *context, size_t item, Error *err)
{
    Mirror *mirror = &session->mirrors[item];
    bool needs_copy = !mirror->resumes && session->config->copy != COPY_NEVER;

    (void)context;
    return (!needs_copy || source_check_copy(session->source, item, err)) &&
           mirror_check_schema(mirror, err);
}

static bool fence_mirror(Session *session, void *context, size_t item, Error *err)
{
    (void)context;
    return mirror_fence(&session->mirrors[item], err);
}

static bool ready_mirror(Session *session, void *context, size_t item, Error *err)
{
    (void)context;
    return mirror_make_ready(&session->mirrors[item], session->lake, session->source, err);
}

/* A table's position moves only when it changes, so the pipeline's is usually later. Without that,
 * as when someone has removed the checkpoints, the earliest table's is safe. */
static bool check_continuity(Session *session, bool resuming, Error *err)
{
    const char **descriptions = ARENA_ARRAY(&session->arena, const char *, session->mirror_count);
    Resumption from = {descriptions, checkpoints_position(&session->checkpoints),
                       checkpoints_evidence(&session->checkpoints)};

    if (!resuming || from.position == NULL)
        from = (Resumption){descriptions, session_earliest_position(session), NULL};
    for (size_t i = 0; i < session->mirror_count; i++)
        if (session->mirrors[i].resumes)
            descriptions[i] = session->mirrors[i].description.table;
    return source_resume(session->source, &from, err) &&
           (!resuming || checkpoints_check(&session->checkpoints, session->mirrors, err));
}

static bool start_stream(Session *session, SourceFootprint *footprint, bool resuming, Error *err)
{
    Source *source = session->source;

    if (!session_for_each(session, session->mirror_count, fence_mirror, NULL, err) ||
        !source_start(source, footprint, err) || !source_now(source, &session->started_at, err) ||
        !checkpoints_begin(&session->checkpoints, session->lake, source_position(source),
                           source_evidence(source), resuming, err))
        return false;
    /* The last process may have ended between its commit and its acknowledgement. */
    source_acknowledge(source, source_position(source));
    return true;
}

/* Moving the slot on would leave a gap in the lake that the other process does write to. */
static bool check_same_lake(const Session *session, Error *err)
{
    if (checkpoints_position(&session->checkpoints) != NULL)
        return true;
    error_set(err, ERROR_DECISION,
              "the process that this one stood by for has left nothing in this lake, so it may "
              "use the same slot for another");
    return error_hint(err, "for another lake, give this pipeline its own --name; if both do name "
                           "the same lake, start again");
}

bool startup_run(Session *session, SourceFootprint *footprint, bool takes_over, Error *err)
{
    const PipelineConfig *config = session->config;
    size_t count = session->mirror_count;
    bool has_stream = session_has_stream(session);

    if (!checkpoints_open(&session->checkpoints, session->lake, config->system_namespace,
                          config->name, session->source, err) ||
        (takes_over && !check_same_lake(session, err)) ||
        !session_for_each(session, count, open_mirror, NULL, err))
        return false;
    bool resuming = session_earliest_position(session) != NULL;

    if ((has_stream && !check_continuity(session, resuming, err)) ||
        !session_for_each(session, count, check_mirror, NULL, err) ||
        !lake_probe(session->lake, err) ||
        (has_stream && !start_stream(session, footprint, resuming, err)) ||
        !quarantine_open(&session->quarantine, session->lake, config->system_namespace,
                         config->name, session->source, resuming, err) ||
        !session_for_each(session, count, ready_mirror, NULL, err))
        return false;
    if (has_stream)
        log_info("streaming from %s, for %zu table%s", source_position(session->source), count,
                 count == 1 ? "" : "s");
    return true;
}
