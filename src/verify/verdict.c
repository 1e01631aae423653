#include "verify/verdict.h"

#define HINT_FOLLOW "let walberg sync catch up, and verify again"

static const char *keep(Arena *arena, const char *text)
{
    return text != NULL && text[0] != '\0' ? arena_text(arena, text) : NULL;
}

static TableReport report_on(const Holding *holding, Verdict verdict, Arena *arena)
{
    return (TableReport){
        .label = arena_text(arena, holding->source.label),
        .lake_name = arena_text(arena, holding->lake_name),
        .verdict = verdict,
    };
}

bool verdict_needs_rows(const Holding *holding)
{
    return holding->state == MIRROR_STREAMING || holding->state == MIRROR_PARTIAL ||
           holding->state == MIRROR_COPIED;
}

Outcome verdict_on_state(const Holding *holding, const Audit *audit, Arena *arena)
{
    TableReport report = report_on(holding, VERDICT_RETIRED, arena);
    const char *cause = keep(arena, holding->cause);
    const char *cure = keep(arena, holding->cure);

    report.reason = cause;
    if (holding->state == MIRROR_RETIRED)
        return (Outcome){report, false};
    report.verdict = VERDICT_UNDECIDED;
    report.reason = arena_printf(arena, "%s%s%s",
                                 holding->state == MIRROR_COPYING ? "its first copy is not finished"
                                                                  : "it is behind",
                                 cause ? ": " : "", cause ? cause : "");
    report.hint = cure != NULL ? cure : HINT_FOLLOW;
    return (Outcome){report, audit->is_streamed && cure == NULL};
}

Outcome verdict_on_superseded(const Holding *holding, const Holding *later, Arena *arena)
{
    TableReport report = report_on(holding, VERDICT_RETIRED, arena);

    report.reason =
        arena_printf(arena, "%s has taken the place of %s", later->lake_name, holding->lake_name);
    return (Outcome){report, false};
}

Outcome verdict_on_log(const Holding *holding, Arena *arena)
{
    TableReport report = report_on(holding, VERDICT_LOG_ONLY, arena);

    report.reason =
        arena_printf(arena, "%s is a change log, whose rows are not compared", holding->lake_name);
    report.hint = "verify compares a table's mirror, which --mode both keeps beside the log";
    return (Outcome){report, false};
}

Outcome verdict_on_absence(const AuditName *name, const Inventory *inventory, const Audit *audit,
                           Arena *arena)
{
    TableReport report = {.label = arena_text(arena, name->label), .verdict = VERDICT_MISSING};

    if (name->refusal != NULL) {
        report.reason = keep(arena, name->refusal->message);
        report.hint = keep(arena, name->refusal->hint);
    } else {
        report.reason = "the pipeline has no current table for it in the lake";
        report.hint = "check --name and --warehouse; or " HINT_FOLLOW;
    }
    if (inventory->unreadable != NULL) {
        report.verdict = VERDICT_UNDECIDED;
        report.reason =
            arena_printf(arena, "no table was found for it, but %s", inventory->unreadable);
        report.hint = NULL;
    }
    return (Outcome){report, audit->is_streamed && name->refusal == NULL};
}

/* An update or a delete that the lake did not get leaves a row there that the source lacks. */
static bool may_lack_updates(const AuditTable *source, const Differences *differences)
{
    return source->doubt != NULL &&
           (differences->has_more || differences->rows[DIFFERENCE_EXTRA] > 0 ||
            differences->rows[DIFFERENCE_CHANGED] > 0 || differences->rows[DIFFERENCE_DOUBLED] > 0);
}

/* For a table whose rows differ: it is undecided if they may do so with nothing at fault. */
static Outcome weigh_excuses(const Comparison *comparison, TableReport report, const Audit *audit,
                             Arena *arena)
{
    const AuditTable *source = comparison->source;
    MirrorState state = comparison->holding->state;
    bool is_lagging = false;

    if (state == MIRROR_COPIED) {
        report.reason = "it was made by --copy only, and the source may have been written since";
    } else if (source->gap != NULL) {
        report.reason = arena_printf(
            arena, "its changes since the lake's position are not known: %s", source->gap);
    } else if (state == MIRROR_PARTIAL) {
        report.reason =
            "under --copy never it has only the rows that were written since it was made";
    } else if (source->drift != NULL) {
        report.reason =
            arena_printf(arena, "the lake has yet to follow a change: %s", source->drift);
        report.hint = HINT_FOLLOW;
        is_lagging = true;
    } else if (may_lack_updates(source, &report.differences)) {
        report.reason = keep(arena, source->doubt);
        report.hint = keep(arena, source->doubt_cure);
    }
    report.verdict = report.reason != NULL ? VERDICT_UNDECIDED : VERDICT_DIFFERENT;
    return (Outcome){report, is_lagging && audit->is_streamed};
}

static Outcome verdict_on_failure(const Comparison *comparison, const Audit *audit, Arena *arena)
{
    const Error *failure = &comparison->failure;
    TableReport report = report_on(comparison->holding, VERDICT_UNDECIDED, arena);
    bool is_lagging = failure->kind == ERROR_CONFLICT;

    report.reason = keep(arena, failure->message);
    report.hint = keep(arena, failure->hint);
    if (report.hint == NULL && is_lagging)
        report.hint = HINT_FOLLOW;
    return (Outcome){report, failure->kind == ERROR_RETRY || (is_lagging && audit->is_streamed)};
}

Outcome verdict_on_comparison(const Comparison *comparison, const Audit *audit, Arena *arena)
{
    if (comparison->has_failed)
        return verdict_on_failure(comparison, audit, arena);
    TableReport report = report_on(comparison->holding, VERDICT_EQUAL, arena);

    report.position = arena_text(arena, audit->position);
    report.gap = keep(arena, comparison->source->gap);
    report.rows = comparison->source_rows;
    report.pending_changes = comparison->pending.change_count;
    if (comparison->suspects == NULL)
        return (Outcome){report, false};
    report.differences = suspects_judge(comparison->suspects, arena);
    return weigh_excuses(comparison, report, audit, arena);
}
