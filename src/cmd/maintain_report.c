#include "cmd/maintain_report.h"

#include <inttypes.h>

#include "cmd/report.h"

enum {
    OWN_CELLS = 3 /* the table, its outcome and its failure */
};

enum {
    FIGURE_SIZE = 1 << 0,
    FIGURE_OUTPUT = 1 << 1, /* a dry run cannot know it */
    FIGURE_STATE = 1 << 2,  /* of the table, and no measure of work */
};

typedef struct {
    const char *key;     /* in JSON */
    const char *heading; /* in the table; NULL if it is not there */
    size_t field;
    unsigned traits;
} Figure;

#define COMPACTION(member) offsetof(Charge, compaction.member)
#define EXPIRY(member) offsetof(Charge, expiry.member)

static const Figure figures[] = {
    {"rewritten_data_files", "data files", COMPACTION(removed_data.files), 0},
    {"rewritten_data_bytes", "size", COMPACTION(removed_data.bytes), FIGURE_SIZE},
    {"rewritten_delete_files", "delete files", COMPACTION(removed_deletes.files), 0},
    {"rewritten_delete_bytes", NULL, COMPACTION(removed_deletes.bytes), FIGURE_SIZE},
    {"deleted_rows", "deleted rows", COMPACTION(deleted_rows), 0},
    {"new_data_files", "new files", COMPACTION(added_data.files), FIGURE_OUTPUT},
    {"new_data_bytes", "size", COMPACTION(added_data.bytes), FIGURE_SIZE | FIGURE_OUTPUT},
    {"new_delete_files", NULL, COMPACTION(added_deletes.files), FIGURE_OUTPUT},
    {"new_delete_bytes", NULL, COMPACTION(added_deletes.bytes), FIGURE_SIZE | FIGURE_OUTPUT},
    {"manifests_before", NULL, COMPACTION(manifests_before), FIGURE_STATE},
    {"manifests_after", NULL, COMPACTION(manifests_after), FIGURE_STATE | FIGURE_OUTPUT},
    {"expired_checkpoints", NULL, EXPIRY(checkpoints), 0},
    {"expired_rows", "old rows", EXPIRY(rows), 0},
    {"expired_snapshots", "snapshots", EXPIRY(snapshots), 0},
    {"removed_files", "removed", EXPIRY(expired_files.files), 0},
    {"removed_bytes", NULL, EXPIRY(expired_files.bytes), FIGURE_SIZE},
    {"orphan_files", "orphans", EXPIRY(orphans.files), 0},
    {"orphan_bytes", NULL, EXPIRY(orphans.bytes), FIGURE_SIZE},
};

static uint64_t value_of(const Charge *charge, const Figure *figure)
{
    uint64_t value;

    memcpy(&value, (const char *)charge + figure->field, sizeof value);
    return value;
}

static bool is_known(const Figure *figure, bool is_dry_run)
{
    return !is_dry_run || (figure->traits & FIGURE_OUTPUT) == 0;
}

static const char *size_text(uint64_t bytes, Arena *arena)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes / KIB;
    size_t unit = 0;

    for (; amount >= KIB && unit + 1 < COUNT_OF(units); unit++)
        amount /= KIB;
    return arena_printf(arena, "%.1f %s", amount, units[unit]);
}

static const char *figure_text(const Charge *charge, const Figure *figure, bool as_json,
                               Arena *arena)
{
    uint64_t value = value_of(charge, figure);

    if (!as_json && (figure->traits & FIGURE_SIZE) != 0 && value > 0)
        return size_text(value, arena);
    return arena_printf(arena, "%" PRIu64, value);
}

static const char *outcome_of(const Charge *charge, bool is_dry_run)
{
    if (charge->failure != NULL)
        return "failed";
    if (!charge->is_finished)
        return "unfinished";
    bool has_work = charge->compaction.manifests_after < charge->compaction.manifests_before;

    for (const Figure *figure = figures; figure < figures + COUNT_OF(figures); figure++)
        has_work |= (figure->traits & FIGURE_STATE) == 0 && value_of(charge, figure) > 0;
    if (!has_work)
        return "in order";
    return is_dry_run ? "due" : "maintained";
}

void maintain_report_print(const Charges *charges, bool is_dry_run, bool as_json)
{
    ReportColumn columns[OWN_CELLS + COUNT_OF(figures)] = {{"table", false}, {"outcome", false}};
    const Figure *shown[COUNT_OF(columns)] = {0};
    size_t count = 2;
    Arena arena = {0};

    for (const Figure *figure = figures; figure < figures + COUNT_OF(figures); figure++) {
        if (!as_json && (figure->heading == NULL || !is_known(figure, is_dry_run)))
            continue;
        shown[count] = figure;
        columns[count++] = (ReportColumn){as_json ? figure->key : figure->heading, true};
    }
    if (as_json)
        columns[count++] = (ReportColumn){"error", false};
    Report report = report_make(columns, count, charges->list.count, &arena);

    for (size_t line = 0; line < charges->list.count; line++) {
        const Charge *charge = &charges->list.items[line];
        const char **cells = report_line(&report, line);

        cells[0] = charge->label;
        cells[1] = outcome_of(charge, is_dry_run);
        for (size_t cell = 0; cell < count; cell++)
            if (shown[cell] != NULL && is_known(shown[cell], is_dry_run))
                cells[cell] = figure_text(charge, shown[cell], as_json, &arena);
        if (as_json)
            cells[count - 1] = charge->failure;
    }
    (as_json ? report_print_json : report_print_table)(&report);
    arena_free(&arena);
}
