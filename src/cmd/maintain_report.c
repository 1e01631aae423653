#include "cmd/maintain_report.h"

#include <inttypes.h>

#include "cmd/report.h"

enum {
    OWN_CELLS = 3 /* the table, its outcome and its failure */
};

typedef struct {
    const char *key;     /* in JSON */
    const char *heading; /* in the table; NULL if it is not there */
    size_t field;
    bool is_size;
    bool is_output; /* a dry run cannot know it */
} Figure;

#define COMPACTION(member) offsetof(Charge, compaction.member)
#define EXPIRY(member) offsetof(Charge, expiry.member)

static const Figure figures[] = {
    {"rewritten_data_files", "data files", COMPACTION(removed_data.files), false, false},
    {"rewritten_data_bytes", "size", COMPACTION(removed_data.bytes), true, false},
    {"rewritten_delete_files", "delete files", COMPACTION(removed_deletes.files), false, false},
    {"rewritten_delete_bytes", NULL, COMPACTION(removed_deletes.bytes), true, false},
    {"deleted_rows", "deleted rows", COMPACTION(deleted_rows), false, false},
    {"new_data_files", "new files", COMPACTION(added_data.files), false, true},
    {"new_data_bytes", "size", COMPACTION(added_data.bytes), true, true},
    {"new_delete_files", NULL, COMPACTION(added_deletes.files), false, true},
    {"new_delete_bytes", NULL, COMPACTION(added_deletes.bytes), true, true},
    {"expired_checkpoints", NULL, EXPIRY(checkpoints), false, false},
    {"expired_rows", "old rows", EXPIRY(rows), false, false},
    {"expired_snapshots", "snapshots", EXPIRY(snapshots), false, false},
    {"removed_files", "removed", EXPIRY(expired_files.files), false, false},
    {"removed_bytes", NULL, EXPIRY(expired_files.bytes), true, false},
    {"orphan_files", "orphans", EXPIRY(orphans.files), false, false},
    {"orphan_bytes", NULL, EXPIRY(orphans.bytes), true, false},
};

static uint64_t value_of(const Charge *charge, const Figure *figure)
{
    uint64_t value;

    memcpy(&value, (const char *)charge + figure->field, sizeof value);
    return value;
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

    if (!as_json && figure->is_size && value > 0)
        return size_text(value, arena);
    return arena_printf(arena, "%" PRIu64, value);
}

static const char *outcome_of(const Charge *charge, bool is_dry_run)
{
    if (charge->failure != NULL)
        return "failed";
    if (!charge->is_finished)
        return "unfinished";
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (value_of(charge, &figures[i]) > 0)
            return is_dry_run ? "due" : "maintained";
    return "in order";
}

void maintain_report_print(const Charges *charges, bool is_dry_run, bool as_json)
{
    ReportColumn columns[OWN_CELLS + COUNT_OF(figures)] = {{"table", false}, {"outcome", false}};
    const Figure *shown[COUNT_OF(columns)] = {0};
    size_t count = 2;
    Arena arena = {0};

    for (const Figure *figure = figures; figure < figures + COUNT_OF(figures); figure++) {
        if (!as_json && (figure->heading == NULL || (is_dry_run && figure->is_output)))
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
            if (shown[cell] != NULL && !(is_dry_run && shown[cell]->is_output))
                cells[cell] = figure_text(charge, shown[cell], as_json, &arena);
        if (as_json)
            cells[count - 1] = charge->failure;
    }
    (as_json ? report_print_json : report_print_table)(&report);
    arena_free(&arena);
}
