/* query_print: a client of one session, with no socket between them. */
#include <errno.h>

#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "query/session/aligned.h"
#include "query/session/copy_format.h"
#include "query/session/session.h"
#include "query/sql/parse.h"

typedef struct {
    Service *service;
    const char *sql;
    PrintStyle style;
    const Flag *stop;
    FILE *out;
    Error *err;
    atomic_bool has_failed;
    CopyFormat csv;
    /* Of the statement whose rows are arriving: */
    Arena arena;
    Shape shape;
    AlignedTable *table;
    Buffer line;
} Printer;

static void write_bytes(const Printer *printer, Slice bytes)
{
    if (bytes.size > 0)
        (void)fwrite(bytes.data, 1, bytes.size, printer->out);
}

static void begin_rows(Printer *printer, Reader body)
{
    size_t count = reader_u16_be(&body);

    printer->shape = (Shape){true, ARENA_ARRAY(&printer->arena, ColumnInfo, count), count};
    for (size_t i = 0; i < count; i++) {
        printer->shape.columns[i].name = arena_text(&printer->arena, reader_text(&body));
        (void)reader_slice(&body, sizeof(uint32_t) + sizeof(uint16_t));
        printer->shape.columns[i].oid = reader_u32_be(&body);
        (void)reader_slice(&body, sizeof(uint32_t) + 2 * sizeof(uint16_t));
    }
    if (printer->style == PRINT_TABLE)
        printer->table = aligned_create(&printer->shape, printer->out);
    else
        copy_format_header(&printer->csv, &printer->shape, &printer->line);
}

static void end_rows(Printer *printer)
{
    aligned_free(printer->table);
    printer->table = NULL;
    arena_reset(&printer->arena);
}

static void read_report(Reader body, Error *out)
{
    const char *state = "";

    for (uint8_t code; (code = reader_u8(&body)) != 0;) {
        const char *text = reader_text(&body);

        if (code == 'C')
            state = text;
        else if (code == 'M')
            error_format(out, ERROR_FATAL, "%s (SQLSTATE %s)", text, state);
        else if (code == 'H')
            error_format_hint(out, "%s", text);
    }
}

/* The other messages tell a person nothing. */
static void print_message(Printer *printer, uint8_t kind, Slice body)
{
    Slice whole = slice_make(body.data - MESSAGE_HEADER_SIZE, body.size + MESSAGE_HEADER_SIZE);
    Error notice;

    if (kind == 'D' && printer->table != NULL) {
        aligned_add(printer->table, whole);
    } else if (kind == 'D') {
        copy_format_row(&printer->csv, whole, printer->shape.count, &printer->line);
    } else if (kind == 'd') {
        buffer_append_slice(&printer->line, body);
    } else if (kind == 'T') {
        begin_rows(printer, reader_over(body));
    } else if (kind == 'C') {
        if (printer->table != NULL)
            aligned_finish(printer->table);
        end_rows(printer);
    } else if (kind == 'N') {
        read_report(reader_over(body), &notice);
        log_error(LOG_WARN, &notice);
    } else if (kind == 'E') {
        read_report(reader_over(body), printer->err);
        printer->has_failed = true;
    }
    if (kind != 'D' && kind != 'd') {
        write_bytes(printer, buffer_slice(&printer->line));
        printer->line.size = 0;
    }
}

static bool drain(void *context, Buffer *bytes, const Interrupt *interrupt, SqlError *err)
{
    Printer *printer = context;
    Reader reader = reader_over(buffer_slice(bytes));

    (void)interrupt;
    while (reader.left > 0) {
        uint8_t kind = reader_u8(&reader);
        size_t length = reader_u32_be(&reader);

        print_message(printer, kind, reader_slice(&reader, length - sizeof(uint32_t)));
    }
    write_bytes(printer, buffer_slice(&printer->line));
    printer->line.size = 0;
    bytes->size = 0;
    if (fflush(printer->out) == 0 && !ferror(printer->out))
        return true;
    error_system(&err->error, errno, "cannot write the result");
    printer->has_failed = true;
    return sql_classify(err, SQLSTATE_IO_ERROR);
}

static void *run(void *argument)
{
    Printer *printer = argument;
    SessionOptions options = {.user = "walberg",
                              .database = "walberg",
                              .process_id = 1,
                              .outlet = {printer, drain},
                              .cancel = printer->stop,
                              .is_ending = &printer->has_failed};
    Session *session = NULL;
    SqlError err;

    if (!session_start(printer->service, &options, (Properties){0}, &session, &err) ||
        !session_handle(session, 'Q', slice_make(printer->sql, strlen(printer->sql) + 1), &err)) {
        *printer->err = err.error;
        printer->has_failed = true;
    }
    session_end(session);
    return NULL;
}

bool query_print(const QueryConfig *config, const ShelfOptions *lake, const char *sql,
                 PrintStyle style, const Flag *stop, FILE *out, Error *err)
{
    Printer printer = {.sql = sql,
                       .style = style,
                       .stop = stop,
                       .out = out,
                       .err = err,
                       .csv = copy_format_of(true)};
    Thread thread;
    bool ok = service_open(config, lake, &printer.service, err) &&
              thread_try_start("query", SQL_STACK_BYTES, run, &printer, &thread, err);

    if (ok)
        thread_join(thread);
    service_close(printer.service);
    aligned_free(printer.table);
    arena_free(&printer.arena);
    buffer_free(&printer.line);
    if (printer.has_failed && stop != NULL && flag_is_raised(stop))
        err->kind = ERROR_CANCELLED;
    return ok && !printer.has_failed;
}
