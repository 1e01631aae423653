#include "cmd/report.h"

#include <stdio.h>
#include <time.h>

#include "base/text.h"

enum {
    TIME_TEXT_SIZE = 64
};

Report report_make(const ReportColumn *columns, size_t column_count, size_t line_count,
                   Arena *arena)
{
    return (Report){columns, column_count,
                    ARENA_ARRAY(arena, const char *, column_count *line_count), line_count};
}

const char *report_time(int64_t time_ms, Arena *arena)
{
    time_t seconds = time_ms / 1000;
    char text[TIME_TEXT_SIZE];
    struct tm parts;

    if (time_ms < 0 || gmtime_r(&seconds, &parts) == NULL ||
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts) == 0)
        return NULL;
    return arena_printf(arena, "%s.%03dZ", text, (int)(time_ms % 1000));
}

static void print(Buffer *text)
{
    (void)fputs(buffer_text(text), stdout);
    buffer_free(text);
}

void report_print_json(const Report *report)
{
    Buffer out = {0};

    buffer_append_byte(&out, '[');
    for (size_t line = 0; line < report->line_count; line++) {
        buffer_append_text(&out, line > 0 ? ",\n  {" : "\n  {");
        for (size_t cell = 0; cell < report->column_count; cell++) {
            const char *text = report_line(report, line)[cell];

            buffer_printf(&out, "%s\"%s\": ", cell > 0 ? ", " : "", report->columns[cell].name);
            if (text == NULL || report->columns[cell].is_literal)
                buffer_append_text(&out, text != NULL ? text : "null");
            else
                text_append_json(&out, slice_of_text(text));
        }
        buffer_append_byte(&out, '}');
    }
    buffer_append_text(&out, "\n]\n");
    print(&out);
}

/* Line 0 is the heading. */
static const char *shown(const Report *report, size_t line, size_t cell)
{
    const char *text = line > 0 ? report_line(report, line - 1)[cell] : report->columns[cell].name;

    return text != NULL ? text : "-";
}

static size_t count_characters(const char *text)
{
    size_t count = 0;

    for (; *text != '\0'; text++)
        count += ((uint8_t)*text & 0xC0) != 0x80;
    return count;
}

static void append_line(const Report *report, size_t line, const size_t *widths, Buffer *out)
{
    size_t start = out->size;

    for (size_t cell = 0; cell < report->column_count; cell++) {
        const char *text = shown(report, line, cell);
        int padding = (int)(widths[cell] - count_characters(text));
        bool is_right = report->columns[cell].is_literal;

        buffer_printf(out, "%s%*s", cell > 0 ? "  " : "", is_right ? padding : 0, "");
        text_append_printable(out, slice_of_text(text));
        buffer_printf(out, "%*s", is_right ? 0 : padding, "");
    }
    while (out->size > start && out->data[out->size - 1] == ' ')
        out->size--;
    buffer_append_byte(out, '\n');
}

void report_print_table(const Report *report)
{
    size_t *widths = NEW_ARRAY(size_t, report->column_count);
    Buffer out = {0};

    for (size_t line = 0; line <= report->line_count; line++)
        for (size_t cell = 0; cell < report->column_count; cell++)
            widths[cell] = MAX_OF(widths[cell], count_characters(shown(report, line, cell)));
    for (size_t line = 0; line <= report->line_count; line++)
        append_line(report, line, widths, &out);
    free(widths);
    print(&out);
}
