#include "pipeline/startup.h"

#include "base/log.h"
#include "pipeline/muster.h"

/* On a first start, a table that cannot be mirrored is most likely a slip in the set-up. */
static bool check_tables(const Session *session, Error *err)
{
    for (size_t i = 0; !session->is_resuming && i < session->mirrors.count; i++)
        if (!source_check_table(session->source, i, session->config->copy != COPY_NEVER, err))
            return false;
    return true;
}

/* Fails in any case. The next session may then do without the table. */
static bool set_aside(Session *session, Mirror *mirror, const Error *err)
{
    if (!session->is_resuming || err->kind != ERROR_FATAL)
        return false;
    fault_blame(&session->fault, &mirror->blame, err);
    return false;
}

static bool is_failing(const Session *session, const Mirror *mirror)
{
    const Trouble *trouble = troubles_find(session->troubles, mirror->name);

    return trouble != NULL && trouble->error.kind != ERROR_DECISION;
}

static bool fence_mirror(Session *session, void *context, size_t item, Error *err)
{
    Mirror *mirror = session->mirrors.items[item];

    (void)context;
    return is_failing(session, mirror) || mirror_fence(mirror, err) ||
           set_aside(session, mirror, err);
}

/* Later, a missing table is made together with its copy. */
static bool ready_mirror(Session *session, void *context, size_t item, Error *err)
{
    Mirror *mirror = session->mirrors.items[item];

    (void)context;
    if (is_failing(session, mirror))
        return true;
    if (mirror->table != NULL)
        return mirror_make_ready(mirror, err) || set_aside(session, mirror, err);
    const SourceTable *source = source_table(session->source, item);

    return session->is_resuming || source->schema.count == 0 ||
           mirror_make(mirror, session->lake, source, NULL, err);
}

static bool retire_stray(Session *session, void *strays, size_t item, Error *err)
{
    Mirror *mirror = ((Mirror **)strays)[item];
    MirrorUpdate update = {.state = MIRROR_RETIRED, .cause = "it is mirrored under another name"};
    CommitPlan plan = {0};

    if (mirror == NULL || mirror->table == NULL)
        return true;
    log_warn("the lake table that mirrored %s is not kept current any more, as %s", mirror->label,
             update.cause);
    mirror_plan(mirror, session->source, NULL, &update, &plan);
    bool ok = commit_plan_run(&plan, session->lake, err);

    commit_plan_free(&plan, NULL);
    return ok || error_wrap(err, "marking the former table of %s", mirror->label);
}

/* A table's position moves only when it changes, so the pipeline's is usually later. Without that,
 * as when someone has removed the checkpoints, the earliest table's is safe. */
static bool check_continuity(Session *session, const Muster *muster, Error *err)
{
    Resumption from = {muster->tables.items, checkpoints_position(&session->checkpoints),
                       checkpoints_evidence(&session->checkpoints)};

    if (!muster->has_positions || from.position == NULL)
        from = (Resumption){from.tables, session_earliest_position(session), NULL};
    session->is_resuming = from.position != NULL;
    session->first_count = session->mirrors.count;
    return source_resume(session->source, &from, err);
}

static bool start_stream(Session *session, SourceFootprint *footprint, Error *err)
{
    Source *source = session->source;

    if (!session_for_each(session, session->mirrors.count, fence_mirror, NULL, err) ||
        !source_start(source, footprint, &session->started_at, err) ||
        !checkpoints_begin(&session->checkpoints, session->lake, source_position(source),
                           source_evidence(source), session->is_resuming, err))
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

static bool open_system_tables(Session *session, Error *err)
{
    const PipelineConfig *config = session->config;

    return quarantine_open(&session->quarantine, session->lake, config->system_namespace,
                           config->name, session->source, session->is_resuming, err) &&
           (!session_has_stream(session) ||
            history_open(&session->history, session->lake, config->system_namespace, config->name,
                         session->source, err));
}

bool startup_run(Session *session, SourceFootprint *footprint, bool takes_over, Error *err)
{
    const PipelineConfig *config = session->config;
    bool has_stream = session_has_stream(session);
    Muster muster = {0};
    bool ok =
        checkpoints_open(&session->checkpoints, session->lake, config->system_namespace,
                         config->name, session->source, err) &&
        (!takes_over || check_same_lake(session, err)) && muster_run(&muster, session, err) &&
        check_continuity(session, &muster, err) && check_tables(session, err) &&
        lake_probe(session->lake, err) && (!has_stream || start_stream(session, footprint, err)) &&
        open_system_tables(session, err) &&
        session_for_each(session, session->mirrors.count, ready_mirror, NULL, err) &&
        session_for_each(session, muster.strays.count, retire_stray, muster.strays.items, err);
    size_t count = session->mirrors.count;

    muster_free(&muster);
    if (ok && has_stream)
        log_info("streaming from %s, for %zu table%s", source_position(session->source), count,
                 count == 1 ? "" : "s");
    return ok;
}
