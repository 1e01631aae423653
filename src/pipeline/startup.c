#include "pipeline/startup.h"

#include "base/log.h"
#include "pipeline/aside.h"
#include "pipeline/gaps.h"
#include "pipeline/handover.h"
#include "pipeline/muster.h"
#include "pipeline/preflight.h"
#include "pipeline/requests.h"

/* On a first start, a table that cannot be mirrored is most likely a slip in the set-up. */
static bool check_tables(const Session *session, Error *err)
{
    if (session->traits.has_only_log)
        return true;
    for (size_t i = 0; !session->is_resuming && i < session->mirrors.count; i++)
        if (!source_check_table(session->source, i, session->config->copy != COPY_NEVER, err))
            return false;
    return true;
}

/* Fails in any case. The next session may then do without the table. */
static bool blame(Session *session, Mirror *mirror, const Error *err)
{
    if (session->is_resuming && (err->kind == ERROR_FATAL || err->is_lasting))
        session_blame_commit(session, mirror, err);
    return false;
}

/* One that is aside is listed as behind before the position moves, unless that starts afresh. */
static bool fence_mirror(Session *session, void *tables, size_t item, Error *err)
{
    Mirror *mirror = session->mirrors.items[item];
    const char *cause = ((const StoredTable *)tables)[item].cause;

    if (mirror->is_aside && session->is_resuming)
        return true;
    for (; mirror != NULL; mirror = mirror->companion)
        if (!gaps_mark(session, mirror, cause, err) || !mirror_fence(mirror, err))
            return blame(session, mirror, err);
    return true;
}

/* Later, a missing table is made together with its copy. */
static bool ready_table(Session *session, Mirror *mirror, Error *err)
{
    if (mirror->table != NULL)
        return mirror_make_ready(mirror, err) || blame(session, mirror, err);
    const SourceTable *source = source_table(session->source, mirror->index);

    return session->is_resuming || session->traits.has_only_log || source->schema.count == 0 ||
           mirror_make(mirror, session->lake, source, NULL, err);
}

static bool ready_mirror(Session *session, void *context, size_t item, Error *err)
{
    Mirror *head = session->mirrors.items[item];

    (void)context;
    if (head->is_aside) {
        aside_close(session, head);
        return true;
    }
    for (Mirror *mirror = head; mirror != NULL; mirror = mirror->companion)
        if (!ready_table(session, mirror, err))
            return false;
    return mirror_close_unless_whole(head, session->lake, session->source, err) ||
           blame(session, head, err);
}

static const char *why_stray(const Session *session, const Mirror *mirror)
{
    Arena arena = {0};
    TableMode mode = selection_options(&session->config->selection, mirror->label, &arena).mode;

    arena_free(&arena);
    if (mode == (mirror->is_log ? MODE_UPSERT : MODE_APPEND))
        return mirror->is_log ? "its mode is now upsert" : "its mode is now append";
    return "it is mirrored under another name";
}

static bool retire_stray(Session *session, void *strays, size_t item, Error *err)
{
    for (Mirror *mirror = ((Mirror **)strays)[item]; mirror != NULL && mirror->table != NULL;
         mirror = mirror->companion) {
        MirrorUpdate update = {.state = MIRROR_RETIRED, .cause = why_stray(session, mirror)};

        log_warn("the %s %s is not kept current any more, as %s",
                 mirror->is_log ? "change log of" : "lake table that mirrored", mirror->label,
                 update.cause);
        if (!mirror_mark(mirror, session->lake, session->source, &update, err))
            return false;
    }
    return true;
}

static bool is_of_other_source(const Session *session, const Muster *muster)
{
    return session->checkpoints.is_of_other_source || muster->origin_gap != NULL;
}

/* A table's position moves only when it changes, so the pipeline's is usually later. Without that,
 * as when someone has removed the checkpoints, the earliest table's is safe. */
static Resumption find_resumption(const Session *session, const Muster *muster)
{
    const char *earliest = session_earliest_position(session);
    Resumption from = {muster->tables.items,
                       checkpoints_position(&session->checkpoints),
                       checkpoints_evidence(&session->checkpoints),
                       !muster->has_positions,
                       is_of_other_source(session, muster),
                       session->copies};

    /* Such a source passes over much that no table has, and knows where to begin by itself. */
    if (session->traits.has_only_log) {
        from.is_first = from.position == NULL;
        return from;
    }
    if (from.is_first || from.position == NULL) {
        from.position = earliest;
        from.evidence = NULL;
    }
    if (earliest == NULL)
        from.evidence = NULL; /* no table builds on the log so far */
    return from;
}

static bool check_log(Session *session, const Muster *muster, const Resumption *from, Error *err)
{
    if (muster->origin_gap == NULL && !session->troubles->has_gap)
        return source_resume(session->source, from, err);
    *err = muster->origin_gap ? *muster->origin_gap : session->troubles->gap;
    return false;
}

/* A gap costs nothing where every table is to be copied anyway. */
static bool may_start_over(const Session *session, const Muster *muster)
{
    for (size_t i = 0; i < muster->present_count; i++)
        if (session->mirrors.items[i]->resumes &&
            !gaps_may_copy(session, session->mirrors.items[i]))
            return false;
    return true;
}

/* Starting over would only retire the whole lake. */
static bool check_kinship(const Session *session, const Muster *muster, Error *err)
{
    if (!is_of_other_source(session, muster) || muster->roll.entries.count == 0)
        return true;
    for (size_t i = 0; i < muster->present_count; i++)
        for (const Mirror *mirror = session->mirrors.items[i]; mirror; mirror = mirror->companion)
            if (roll_find(&muster->roll, mirror->name) != NULL)
                return true;
    error_set(err, ERROR_DECISION,
              "the lake was mirrored from another source, and this one has none of its tables, "
              "such as %s",
              muster->roll.entries.items[0].label);
    return error_hint(err, "check --source; if it is right, give this source another --name or "
                           "--warehouse");
}

/* Only in memory, until start_stream. */
static bool start_over(Session *session, Muster *muster, Resumption from, Error *err)
{
    const char *slot = checkpoints_slot(&session->checkpoints);
    Error gap = *err;

    muster_start_over(muster, session, &gap);
    from.position = NULL;
    from.evidence = NULL;
    if (!check_kinship(session, muster, err) || !source_resume(session->source, &from, err))
        return false;
    gaps_warn(&gap, "all tables");
    if (from.is_of_other_source && slot != NULL)
        log_warn("if the former source still has the replication slot \"%s\", drop it there: it "
                 "keeps that source's log",
                 slot);
    return true;
}

/* Sets `*continues` if the stream goes on from a position of the lake's. */
static bool check_continuity(Session *session, Muster *muster, bool *continues, Error *err)
{
    Resumption from = find_resumption(session, muster);

    session->is_resuming = !from.is_first;
    session->first_count = session->mirrors.count;
    *continues = from.position != NULL;
    if (check_log(session, muster, &from, err))
        return true;
    if (err->kind != ERROR_GAP || !may_start_over(session, muster))
        return false;
    *continues = false;
    return start_over(session, muster, from, err);
}

static bool start_stream(Session *session, Muster *muster, SourceFootprint *footprint, Error *err)
{
    session->is_cleared = true;
    if (muster->gap != NULL && !gaps_begin_era(session, &muster->roll, muster->gap, err))
        return false;
    session->troubles->has_gap = false;
    return session_for_each(session, session->mirrors.count, fence_mirror, muster->tables.items,
                            err) &&
           source_start(session->source, footprint, &session->started_at, err);
}

/* Moving the slot on would leave a gap in the lake that the other process does write to. */
static bool check_same_lake(const Session *session, Error *err)
{
    const Checkpoints *checkpoints = &session->checkpoints;

    if (checkpoints_have_begun(checkpoints) || checkpoints->is_of_other_source)
        return true;
    error_set(err, ERROR_DECISION,
              "the process that this one stood by for has left nothing in this lake, so it may "
              "use the same slot for another");
    return error_hint(err, "for another lake, give this pipeline its own --name; if both do name "
                           "the same lake, start again");
}

static bool begin_checkpoints(Session *session, bool continues, Error *err)
{
    MirrorList enrolled = {0};

    for (size_t i = 0; i < session->mirrors.count; i++) {
        Mirror *mirror = session->mirrors.items[i];

        for (Mirror *table = mirror; table != NULL; table = table->companion)
            if (table->table != NULL || mirror->is_aside || !session->is_resuming)
                LIST_PUSH(&enrolled, table);
    }
    bool ok =
        checkpoints_begin(&session->checkpoints, session->lake, source_origin(session->source),
                          source_evidence(session->source), &enrolled, continues, err);

    free(enrolled.items);
    return ok;
}

/* The quarantine must have given up an old position before the checkpoints have a new one. */
static bool open_system_tables(Session *session, bool continues, Error *err)
{
    const PipelineConfig *config = session->config;
    Source *source = session->source;

    if (!quarantine_open(&session->quarantine, session->lake, config->system_namespace,
                         config->name, source, continues, err))
        return false;
    if (!session_has_stream(session))
        return true;
    if (!begin_checkpoints(session, continues, err) ||
        (session->traits.has_only_log && !handover_store(session, err)))
        return false;
    /* The last process may have ended between its commit and its acknowledgement. */
    source_acknowledge(source, source_position(source));
    return history_open(&session->history, session->lake, config->system_namespace, config->name,
                        source, err);
}

static void announce(const Session *session)
{
    char *position = source_abridge(session->source, source_position(session->source));
    size_t count = session->mirrors.count;

    log_info("streaming from %s, for %zu table%s", position, count, count == 1 ? "" : "s");
    free(position);
}

bool startup_run(Session *session, SourceFootprint *footprint, bool takes_over, Error *err)
{
    bool has_stream = session_has_stream(session);
    bool continues = false;
    Muster muster = {0};
    bool ok =
        (!takes_over || check_same_lake(session, err)) && requests_begin(session, err) &&
        muster_run(&muster, session, err) && preflight_check(session, muster.present_count, err) &&
        check_continuity(session, &muster, &continues, err) && check_tables(session, err) &&
        lake_probe(session->lake, err) &&
        (!has_stream || start_stream(session, &muster, footprint, err)) &&
        open_system_tables(session, continues, err) &&
        session_for_each(session, session->mirrors.count, ready_mirror, NULL, err) &&
        session_for_each(session, muster.strays.count, retire_stray, muster.strays.items, err) &&
        (has_stream || handover_offer(session, err));

    muster_free(&muster);
    if (ok && has_stream)
        announce(session);
    return ok;
}
