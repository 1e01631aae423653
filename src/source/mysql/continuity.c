#include "source/mysql/continuity.h"

#include <inttypes.h>

#include "base/scan.h"
#include "base/text.h"
#include "row/hex.h"
#include "source/mysql/binlog/bypass.h"
#include "source/mysql/binlog/event.h"

/* Then come the identity, when the file was begun, and the file and offset as a position. */
#define EVIDENCE_VERSION "1 "

#define WHY_IT_DIFFERS "as after a restore or a reset of its binlog"

typedef struct {
    const MyServer *server;
    const MyPosition *position;
    const char *text; /* of the position */
    Arena arena;
    MyRows logs; /* names and sizes, the oldest first */
    MyPosition scratch;
} Inquiry;

/* Of MariaDB's list of the last GTID of each domain and server. */
static bool next_writer(Slice *writers, MyDomain *out)
{
    uint64_t domain;
    uint64_t server;

    (void)scan_symbol(writers, ',');
    if (!scan_unsigned(writers, UINT32_MAX, &domain) || !scan_byte(writers, '-') ||
        !scan_unsigned(writers, UINT32_MAX, &server) || !scan_byte(writers, '-') ||
        !scan_unsigned(writers, UINT64_MAX, &out->sequence))
        return false;
    out->domain = (uint32_t)domain;
    out->server = (uint32_t)server;
    return true;
}

/* A replica that was promoted too early gives the numbers that it missed to other transactions. So
 * it must have got that far with the very server that wrote ours. */
static bool has_writers(const char *writers, const MyPosition *position)
{
    for (size_t i = 0; position->kind == MY_POSITION_DOMAINS && i < position->domains.count; i++) {
        const MyDomain *last = &position->domains.items[i];
        Slice rest = slice_of_text(writers != NULL ? writers : "");
        MyDomain writer;

        do {
            if (!next_writer(&rest, &writer))
                return false;
        } while (writer.domain != last->domain || writer.server != last->server ||
                 writer.sequence < last->sequence);
    }
    return true;
}

/* Whether it has transactions that the other server wrote. */
static bool descends_from(const MyServer *server, const char *identity)
{
    const MyPosition *reached = &server->reached;
    Slice rest = slice_of_text(server->writers != NULL ? server->writers : "");
    Buffer name = {0};
    bool is_so = false;

    for (MyDomain writer; !is_so && next_writer(&rest, &writer); name.size = 0) {
        buffer_printf(&name, MY_IDENTITY_MARIADB "%" PRIu32, writer.server);
        is_so = text_equal(buffer_text(&name), identity);
    }
    for (size_t i = 0; !is_so && reached->kind == MY_POSITION_GTIDS && i < reached->intervals.count;
         i++, name.size = 0) {
        buffer_append_text(&name, MY_IDENTITY_MYSQL);
        hex_append_uuid(&name, reached->intervals.items[i].uuid);
        is_so = text_equal(buffer_text(&name), identity);
    }
    buffer_free(&name);
    return is_so;
}

bool my_continues(const MyServer *server, const char *identity, const char *position)
{
    MyPosition parsed = {0};

    if (text_equal(identity, server->identity))
        return true;
    if (position == NULL)
        return descends_from(server, identity);
    bool is_so = my_position_parse(&parsed, position) &&
                 (parsed.kind == MY_POSITION_GTIDS || parsed.kind == MY_POSITION_DOMAINS) &&
                 my_position_covers(&server->reached, &parsed) &&
                 has_writers(server->writers, &parsed);

    my_position_free(&parsed);
    return is_so;
}

void my_evidence_format(const MyServer *server, const BinlogPlace *place, Buffer *out)
{
    if (place->file != NULL)
        buffer_printf(out, EVIDENCE_VERSION "%s %" PRIu32 " %s:%" PRIu64, server->identity,
                      place->created, place->file, place->offset);
}

static bool scan_text(Slice *text, const char *expected)
{
    return slice_starts_with(*text, expected) && scan_bytes(text, strlen(expected)).size > 0;
}

bool my_evidence_parse(const MyServer *server, const char *evidence, uint64_t *created,
                       MyPosition *place)
{
    Slice rest = slice_of_text(evidence != NULL ? evidence : "");

    return scan_text(&rest, EVIDENCE_VERSION) && scan_text(&rest, server->identity) &&
           scan_byte(&rest, ' ') && scan_unsigned(&rest, UINT32_MAX, created) &&
           scan_byte(&rest, ' ') && my_position_parse(place, (const char *)rest.data) &&
           place->kind == MY_POSITION_OFFSET;
}

static bool fail_for_gap(const Inquiry *inquiry, const char *cause, Error *err)
{
    error_set(err, ERROR_GAP, "there is a gap: %s; the lake is at %s", cause, inquiry->text);
    return error_hint(err, CURE_LOG_GAP);
}

static bool check_kind(const Inquiry *inquiry, Error *err)
{
    MyPositionKind kind = inquiry->position->kind;
    MyPositionKind best = inquiry->server->counting;
    bool counts_gtids = kind == MY_POSITION_GTIDS || kind == MY_POSITION_NONE;

    if (counts_gtids && best == MY_POSITION_OFFSET)
        return fail_for_gap(inquiry, "the lake counts by GTIDs, and gtid_mode is no longer ON",
                            err);
    return kind == best || kind == MY_POSITION_OFFSET || kind == MY_POSITION_NONE ||
           fail_for_gap(inquiry, "the lake's position is of another kind of server", err);
}

static bool list_logs(Inquiry *inquiry, Error *err)
{
    return my_query(inquiry->server->control, &inquiry->arena, 0, &inquiry->logs, err,
                    "SHOW BINARY LOGS") &&
           ((inquiry->logs.count > 0 && inquiry->logs.width >= 2) ||
            error_set(err, ERROR_RETRY, "the server lists no binlog files"));
}

typedef enum {
    PLACE_KEPT,
    PLACE_PURGED,
    PLACE_UNKNOWN, /* the server's log has never been there */
} PlaceFate;

static PlaceFate find_place(const Inquiry *inquiry, const MyPosition *place)
{
    const MyRows *logs = &inquiry->logs;
    MyPosition oldest = {0};

    for (size_t i = 0; i < logs->count; i++)
        if (text_equal(my_cell(logs, i, 0), place->file))
            return place->offset <= strtoull(my_cell_text(logs, i, 1), NULL, 10) ? PLACE_KEPT
                                                                                 : PLACE_UNKNOWN;
    bool is_older = my_position_set_file(&oldest, slice_of_text(my_cell_text(logs, 0, 0)), 0) &&
                    my_position_covers(&oldest, place);

    my_position_free(&oldest);
    return is_older ? PLACE_PURGED : PLACE_UNKNOWN;
}

static bool fail_for_purge(Inquiry *inquiry, Error *err)
{
    return fail_for_gap(inquiry,
                        arena_printf(&inquiry->arena,
                                     "the server has purged a part of its binlog that the lake "
                                     "needs, and now begins with %s",
                                     my_cell_text(&inquiry->logs, 0, 0)),
                        err);
}

static bool fail_for_lack(const Inquiry *inquiry, Error *err)
{
    return fail_for_gap(inquiry, "the server lacks commits that the lake has, " WHY_IT_DIFFERS,
                        err);
}

static bool check_offset(Inquiry *inquiry, Error *err)
{
    PlaceFate fate = find_place(inquiry, inquiry->position);

    return fate == PLACE_KEPT ||
           (fate == PLACE_PURGED ? fail_for_purge(inquiry, err) : fail_for_lack(inquiry, err));
}

/* MySQL sends a transaction before it counts it as executed, which with semi-synchronous
 * replication can take any time. Until then its GTID is owned, so those are read first. */
static bool read_logged(Inquiry *inquiry, MyPosition *out, Error *err)
{
    const MyServer *server = inquiry->server;
    MyPosition owned = {0};
    MyRows row;

    if (server->counting != MY_POSITION_GTIDS)
        return my_server_now(server, server->control, out, err);
    bool ok = my_query_row(server->control, &inquiry->arena, 1, &row, err,
                           "SELECT REGEXP_REPLACE(@@global.gtid_owned, '#[0-9]+', '')") &&
              my_server_parse_position(my_cell_text(&row, 0, 0), &owned, err) &&
              my_server_now(server, server->control, out, err);

    if (ok)
        my_position_add(out, &owned);
    my_position_free(&owned);
    return ok;
}

static bool check_reach(Inquiry *inquiry, Error *err)
{
    const MyServer *server = inquiry->server;
    const char *writers = NULL;

    if (!read_logged(inquiry, &inquiry->scratch, err) ||
        (server->writers != NULL &&
         !my_server_read_writers(server->control, &inquiry->arena, &writers, err)))
        return false;
    return (my_position_covers(&inquiry->scratch, inquiry->position) &&
            has_writers(writers, inquiry->position)) ||
           fail_for_lack(inquiry, err);
}

/* MariaDB gives NULL for a file that has just been purged, which leaves that to the stream. */
static bool check_not_purged(Inquiry *inquiry, Error *err)
{
    const MyServer *server = inquiry->server;
    Arena *arena = &inquiry->arena;
    const char *expression =
        server->flavor == MY_FLAVOR_MARIADB
            ? arena_printf(arena, "BINLOG_GTID_POS(%s, 4)",
                           my_quote_text(arena, my_cell_text(&inquiry->logs, 0, 0)))
            : "@@global.gtid_purged";
    MyRows row;

    return my_query_row(server->control, arena, 1, &row, err, "SELECT %s", expression) &&
           my_server_parse_position(my_cell_text(&row, 0, 0), &inquiry->scratch, err) &&
           (my_position_covers(inquiry->position, &inquiry->scratch) ||
            fail_for_purge(inquiry, err));
}

static bool check_skipped(const Inquiry *inquiry, const MyPosition *place, Error *err)
{
    const MyRows *logs = &inquiry->logs;

    return inquiry->server->counting != MY_POSITION_GTIDS ||
           inquiry->position->kind == MY_POSITION_OFFSET ||
           binlog_check_skipped(inquiry->server, inquiry->position, place,
                                my_cell_text(logs, logs->count - 1, 0), err);
}

static bool check_evidence(Inquiry *inquiry, const char *evidence, Error *err)
{
    const MyServer *server = inquiry->server;
    MyPosition *place = &inquiry->scratch;
    uint64_t created;
    uint32_t created_now;

    if (!my_evidence_parse(server, evidence, &created, place))
        return true;
    PlaceFate fate = find_place(inquiry, place);

    if (fate == PLACE_PURGED) {
        CHECK(my_position_set_file(place, slice_of_text(my_cell_text(&inquiry->logs, 0, 0)),
                                   BINLOG_FIRST_OFFSET));
        return check_skipped(inquiry, place, err);
    }
    if (fate == PLACE_KEPT) {
        if (!binlog_read_creation(server, place->file, server->options->cancel, &created_now, err))
            return err->kind == ERROR_NOT_FOUND;
        if (created_now == created)
            return check_skipped(inquiry, place, err);
    }
    return fail_for_gap(inquiry,
                        arena_printf(&inquiry->arena,
                                     "the server's %s is not the file that the lake was read "
                                     "from, " WHY_IT_DIFFERS,
                                     place->file),
                        err);
}

bool my_continuity_check(MyServer *server, const MyPosition *position, const char *evidence,
                         Error *err)
{
    char *text = my_position_text(position);
    Inquiry inquiry = {server, position, .text = text};
    bool is_offset = position->kind == MY_POSITION_OFFSET;
    bool ok = check_kind(&inquiry, err) && list_logs(&inquiry, err) &&
              (is_offset ? check_offset(&inquiry, err)
                         : check_reach(&inquiry, err) && check_not_purged(&inquiry, err)) &&
              check_evidence(&inquiry, evidence, err);

    if (ok && is_offset)
        server->counting = MY_POSITION_OFFSET;
    my_position_free(&inquiry.scratch);
    arena_free(&inquiry.arena);
    free(text);
    return ok;
}
