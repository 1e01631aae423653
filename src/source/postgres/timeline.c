#include "source/postgres/timeline.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"

#define BLANKS " \t\r"

enum {
    FIRST_TIMELINE = 1
};

Timeline timeline_make(Arena *arena, const char *system, uint32_t number, uint32_t database_oid)
{
    return (Timeline){
        .identity = arena_printf(arena, "postgres system=%s timeline=%" PRIu32 " database=%" PRIu32,
                                 system, number, database_oid),
        .system = system,
        .number = number,
        .database_oid = database_oid,
    };
}

/* A line has a timeline's number, where it ends, and then any words. */
static bool parse_line(char *line, int64_t *number, Lsn *end)
{
    char *rest;
    const char *number_text = strtok_r(line, BLANKS, &rest);
    const char *end_text = strtok_r(NULL, BLANKS, &rest);

    return end_text != NULL && text_to_int64(number_text, number) && lsn_parse(end_text, end);
}

static size_t count_lines(const char *text)
{
    size_t count = 1;

    for (; *text != '\0'; text++)
        count += *text == '\n';
    return count;
}

bool timeline_parse_history(Timeline *timeline, Arena *arena, const char *text, Error *err)
{
    Ancestor *ancestors = ARENA_ARRAY(arena, Ancestor, count_lines(text));
    size_t count = 0;
    int64_t last = 0;
    char *rest;

    for (char *line = strtok_r(arena_text(arena, text), "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        char first = line[strspn(line, BLANKS)];
        int64_t number;
        Lsn end;

        if (first == '\0' || first == '#')
            continue;
        if (!parse_line(line, &number, &end) || number <= last || number >= timeline->number) {
            error_set(err, ERROR_FATAL, "the source's history of timeline %" PRIu32 " is damaged",
                      timeline->number);
            return error_hint(err, "restore pg_wal/%08" PRIX32 ".history from the archive",
                              timeline->number);
        }
        ancestors[count++] = (Ancestor){
            timeline_make(arena, timeline->system, (uint32_t)number, timeline->database_oid)
                .identity,
            end};
        last = number;
    }
    /* A recovery can stop before the place where its own timeline began, and so cut it short. */
    for (size_t i = count; i > 1; i--)
        ancestors[i - 2].end = MIN_OF(ancestors[i - 2].end, ancestors[i - 1].end);
    timeline->ancestors = ancestors;
    timeline->ancestor_count = count;
    return true;
}

/* A server runs without its history file. It then continues no log but its own. */
static bool read_history(Timeline *timeline, Arena *arena, Connection *replication, Error *err)
{
    PGresult *result;

    if (!connection_query_row(replication, &result, err, "TIMELINE_HISTORY %" PRIu32,
                              timeline->number)) {
        error_wrap(err, "reading the history of timeline %" PRIu32, timeline->number);
        log_error(LOG_DEBUG, err);
        return connection_failed_with(replication, SQLSTATE_UNDEFINED_FILE);
    }
    bool ok = timeline_parse_history(timeline, arena, PQgetvalue(result, 0, 1), err);

    PQclear(result);
    return ok;
}

bool timeline_read(Timeline *timeline, Server *server, Connection *replication, Error *err)
{
    Arena *arena = &server->arena;
    PGresult *result;

    if (!connection_query_row(replication, &result, err, "IDENTIFY_SYSTEM"))
        return false;
    *timeline = timeline_make(arena, arena_text(arena, PQgetvalue(result, 0, 0)),
                              result_oid(result, 0, 1), server->database_oid);
    PQclear(result);
    return timeline->number == FIRST_TIMELINE || read_history(timeline, arena, replication, err);
}

bool timeline_continues(const Timeline *timeline, const char *identity, const char *position)
{
    Lsn lsn = 0;

    if (strcmp(identity, timeline->identity) == 0)
        return true;
    if (position != NULL && !lsn_parse(position, &lsn))
        return false;
    for (size_t i = 0; i < timeline->ancestor_count; i++)
        if (strcmp(identity, timeline->ancestors[i].identity) == 0)
            return lsn <= timeline->ancestors[i].end;
    return false;
}
