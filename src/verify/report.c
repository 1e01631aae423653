#include "verify/report.h"

#include <inttypes.h>

#include "base/text.h"

static const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_EQUAL] = "equal",     [VERDICT_DIFFERENT] = "different",
    [VERDICT_MISSING] = "missing", [VERDICT_UNDECIDED] = "undecided",
    [VERDICT_RETIRED] = "retired", [VERDICT_LOG_ONLY] = "log-only",
};

static const char *const kind_names[DIFFERENCE_KIND_COUNT] = {
    [DIFFERENCE_MISSING] = "missing",
    [DIFFERENCE_EXTRA] = "extra",
    [DIFFERENCE_DOUBLED] = "doubled",
    [DIFFERENCE_CHANGED] = "changed",
};

void report_free(Report *report)
{
    free(report->tables.items);
    arena_free(&report->arena);
    *report = (Report){0};
}

size_t report_count(const Report *report, Verdict verdict)
{
    size_t count = 0;

    for (size_t i = 0; i < report->tables.count; i++)
        count += report->tables.items[i].verdict == verdict;
    return count;
}

static void append_printable(Buffer *out, const char *before, const char *text)
{
    if (text == NULL)
        return;
    buffer_append_text(out, before);
    text_append_printable(out, slice_of_text(text));
}

static void append_amount(Buffer *out, const char *before, uint64_t count, const char *noun)
{
    buffer_printf(out, "%s%" PRIu64 " %s%s", before, count, noun, count == 1 ? "" : "s");
}

static void append_difference_lines(const Differences *differences, Buffer *out)
{
    const char *separator = differences->has_more ? "\n  at least: " : "\n  in all: ";

    for (size_t i = 0; i < differences->count; i++) {
        const Difference *difference = &differences->items[i];

        buffer_printf(out, "\n  %-7s", kind_names[difference->kind]);
        append_printable(out, " ", difference->key);
        for (size_t column = 0; column < difference->columns.count; column++)
            append_printable(out, column == 0 ? " in " : ", ", difference->columns.items[column]);
        if (difference->rows > 1)
            append_amount(out, ": ", difference->rows, "row");
    }
    for (size_t kind = 0; kind < DIFFERENCE_KIND_COUNT; kind++) {
        if (differences->rows[kind] == 0)
            continue;
        buffer_printf(out, "%s%" PRIu64 " %s", separator, differences->rows[kind],
                      kind_names[kind]);
        separator = ", ";
    }
}

void report_append_text(const Report *report, Buffer *out)
{
    for (size_t i = 0; i < report->tables.count; i++) {
        const TableReport *table = &report->tables.items[i];

        append_printable(out, "", table->label);
        append_printable(out, ": ", verdict_names[table->verdict]);
        append_printable(out, " at ", table->position);
        if (table->position != NULL)
            append_amount(out, ", ", table->rows, "row");
        if (table->pending_changes > 0) {
            append_amount(out, ", with ", table->pending_changes, "change");
            buffer_append_text(out, " not yet in the lake");
        }
        append_printable(out, "\n  reason: ", table->reason);
        append_printable(out, "\n  hint: ", table->hint);
        append_difference_lines(&table->differences, out);
        buffer_append_byte(out, '\n');
    }
}

static void append_json_text(Buffer *out, const char *before, const char *text)
{
    buffer_append_text(out, before);
    if (text != NULL)
        text_append_json(out, slice_of_text(text));
    else
        buffer_append_text(out, "null");
}

static void append_json_differences(const Differences *differences, Buffer *out)
{
    for (size_t kind = 0; kind < DIFFERENCE_KIND_COUNT; kind++)
        buffer_printf(out, ", \"%s\": %" PRIu64, kind_names[kind], differences->rows[kind]);
    buffer_printf(out, ", \"has_more\": %s, \"differences\": [",
                  differences->has_more ? "true" : "false");
    for (size_t i = 0; i < differences->count; i++) {
        const Difference *difference = &differences->items[i];

        buffer_printf(
            out, "%s\n    {\"kind\": \"%s\", \"key\": %s, \"rows\": %" PRIu64 ", \"columns\": [",
            i > 0 ? "," : "", kind_names[difference->kind], difference->key, difference->rows);
        for (size_t column = 0; column < difference->columns.count; column++)
            append_json_text(out, column > 0 ? ", " : "", difference->columns.items[column]);
        buffer_append_text(out, "]}");
    }
    buffer_append_byte(out, ']');
}

void report_append_json(const Report *report, Buffer *out)
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < report->tables.count; i++) {
        const TableReport *table = &report->tables.items[i];

        append_json_text(out, i > 0 ? ",\n  {\"table\": " : "\n  {\"table\": ", table->label);
        append_json_text(out, ", \"lake_table\": ", table->lake_name);
        append_json_text(out, ", \"verdict\": ", verdict_names[table->verdict]);
        append_json_text(out, ", \"reason\": ", table->reason);
        append_json_text(out, ", \"hint\": ", table->hint);
        append_json_text(out, ", \"position\": ", table->position);
        buffer_printf(out, ", \"rows\": %" PRIu64 ", \"pending_changes\": %" PRIu64, table->rows,
                      table->pending_changes);
        append_json_differences(&table->differences, out);
        buffer_append_byte(out, '}');
    }
    buffer_append_text(out, "\n]\n");
}
