#include "source/postgres/change_decoder.h"

#include "source/postgres/oid.h"
#include "source/postgres/row_change.h"
#include "source/postgres/xid.h"

struct ChangeDecoder {
    Tracker *tracker;
    CatalogLook *look;
    void *context;
    Routes routes;
    RowChanger changer;

    /* Of the message in hand. */
    Transaction transaction;
    const ChangeSink *sink;
    bool has_looked;
    LIST(Track *) served;
};

bool change_decoder_open(Tracker *tracker, CatalogLook *look, void *context, ChangeDecoder **out,
                         Error *err)
{
    ChangeDecoder *decoder = NEW(ChangeDecoder);

    decoder->tracker = tracker;
    decoder->look = look;
    decoder->context = context;
    decoder->routes.tracker = tracker;
    if (!row_decoder_open(&decoder->changer.rows, tracker->server->encoding_name, err)) {
        change_decoder_close(decoder);
        return false;
    }
    *out = decoder;
    return true;
}

void change_decoder_close(ChangeDecoder *decoder)
{
    if (decoder == NULL)
        return;
    routes_free(&decoder->routes);
    row_decoder_close(&decoder->changer.rows);
    free(decoder->served.items);
    free(decoder);
}

static void tell(const ChangeDecoder *decoder, Track *track)
{
    tracker_tell_of(decoder->tracker, track, decoder->transaction.mark, decoder->sink);
}

static void spoil(const ChangeDecoder *decoder, Track *track, const char *cause)
{
    track_spoil(track, cause);
    tell(decoder, track);
}

static bool look(ChangeDecoder *decoder, Error *err)
{
    decoder->has_looked = true;
    return decoder->look(decoder->context, decoder->sink, err);
}

/* The rows of a leaf that the lake is missing count only once its copy is asked for. */
static bool is_taken(const ChangeDecoder *decoder, const Track *track, bool is_missing)
{
    return track_takes_rows(track) && decoder->transaction.commit_start >= track->from &&
           (!is_missing || track->status == TABLE_WANTS_PARTS);
}

/* The log may have rows of any older shape that a copy has made needless. */
static bool is_wanted(const ChangeDecoder *decoder, const Track *track, uint32_t oid)
{
    const PgLeaf *leaf = pg_table_leaf(track->known, oid);

    return leaf != NULL && is_taken(decoder, track, leaf->is_missing) &&
           decoder->sink->wants(decoder->sink->context, track->known->base.index,
                                decoder->transaction.mark);
}

/* A new column has no earlier definition to compare with, so its type must be older than its rows.
 * Within one transaction there is no telling, but an enum's labels are checked row by row. */
static bool has_younger_type(const PgTable *table, uint32_t xid)
{
    for (size_t i = 0; i < pg_table_width(table); i++) {
        const PgColumn *column = &table->columns[i];

        if (column->version == 0 && column->defined_by != 0 &&
            (xid_precedes(xid, column->defined_by) ||
             (xid == column->defined_by && column->labels == NULL)))
            return true;
    }
    return false;
}

static bool place(const ChangeDecoder *decoder, Track *track, Sighting *sighting)
{
    if (!track_takes_rows(track) || !track_place(track, sighting))
        return false;
    if (!has_younger_type(track->known, decoder->transaction.xid))
        return true;
    track_spoil(track, "the enum or composite type of a new column may have been altered");
    return false;
}

/* Takes one step towards a map. That may bring news, so the route must be looked up again. */
static bool map_route(ChangeDecoder *decoder, Route *route, Error *err)
{
    Track *track = route->track;
    Sighting *sighting = routes_sighting(&decoder->routes, route->oid);

    if (sighting == NULL)
        return error_set(err, ERROR_FATAL, "Postgres sent a row of %s that it had not described",
                         track->known->base.label);
    bool is_placed = track_recognize(track, sighting);

    if (!is_placed && !decoder->has_looked)
        return look(decoder, err);
    if (is_placed || place(decoder, track, sighting))
        route_map(route, track->known, sighting);
    tell(decoder, track);
    return true;
}

/* A label that is younger than its row has taken the name of another. */
static bool has_label(const ChangeDecoder *decoder, const PgTable *table, uint32_t number,
                      Slice text)
{
    const Transaction *transaction = &decoder->transaction;
    size_t index = table != NULL ? pg_table_find(table, number) : 0;

    if (table == NULL || index == pg_table_width(table))
        return true;
    const PgLabel *label = pg_column_label(&table->columns[index], text);

    return label != NULL &&
           (transaction->commit_start >= decoder->tracker->plan.catalog.read_at ||
            label->version == 0 || !xid_precedes(transaction->xid, label->version));
}

/* Whether the enum labels in the last row, which is of `version`, are all those of `table`. */
static bool has_labels(const ChangeDecoder *decoder, const PgTable *table, const PgTable *version,
                       const Batch *rows)
{
    size_t row = rows->count - 1;

    for (size_t i = 0; i < rows->column_count; i++) {
        const Column *column = &rows->columns[i];

        if (version->columns[i].labels == NULL || column_state(column, row) != VALUE_PRESENT)
            continue;
        const Column *values = column->elements ? column->elements : column;
        size_t end = column->elements ? column_end(column, row) : row + 1;

        for (size_t at = column->elements ? column_start(column, row) : row; at < end; at++)
            if (column_state(values, at) == VALUE_PRESENT &&
                !has_label(decoder, table, pg_table_number(version, i), column_bytes(values, at)))
                return false;
    }
    return true;
}

/* A label that was added, used and renamed since we last looked shows only in the rows. The news of
 * a look may end the life of the batch, so the row is copied first. */
static bool check_labels(ChangeDecoder *decoder, Track *track, const Batch *rows, Error *err)
{
    const PgTable *version = NULL;
    Batch row;

    pg_table_replace(&version, track->known);
    batch_init(&row, &version->base.schema);
    batch_append_from(&row, rows, rows->count - 1);
    bool ok = look(decoder, err);

    if (ok && is_taken(decoder, track, false) && !has_labels(decoder, track->latest, version, &row))
        spoil(decoder, track, "a label of an enum was renamed");
    batch_free(&row);
    pg_table_release(version);
    return ok;
}

static ChangeBatch *batch_for(const ChangeDecoder *decoder, const PgTable *table, bool is_missing)
{
    const Transaction *transaction = &decoder->transaction;
    const ChangeSink *sink = decoder->sink;

    return sink->batch_for(sink->context, table->base.index, transaction->mark,
                           (ChangeCommit){transaction->xid, transaction->commit_time_us},
                           is_missing);
}

static bool decode_row(ChangeDecoder *decoder, const Route *route, const PgoutputMessage *message,
                       Error *err)
{
    const PgTable *table = route->version;
    Track *track = route->track;
    ChangeBatch *out = is_taken(decoder, track, route->is_missing)
                           ? batch_for(decoder, table, route->is_missing)
                           : NULL;

    if (out == NULL)
        return true;
    if (UNLIKELY(message->row.cell_count != route->cell_count))
        return error_set(err, ERROR_FATAL, "Postgres sent a row of %s that it had not described",
                         table->base.label);
    if (UNLIKELY(!row_change_names_row(route, message))) {
        spoil(decoder, track, "it has had another key or replica identity");
    } else if (UNLIKELY(!row_change_decode(&decoder->changer, route, message, out, err))) {
        track_halt(track, err);
        tell(decoder, track);
    } else if (table->has_labels && !has_labels(decoder, track->latest, table, &out->rows)) {
        return check_labels(decoder, track, &out->rows, err);
    }
    return true;
}

static bool is_served(const ChangeDecoder *decoder, const Track *track)
{
    for (size_t i = 0; i < decoder->served.count; i++)
        if (decoder->served.items[i] == track)
            return true;
    return false;
}

/* Any step may change the routes, so each begins by finding them. A relation that has none is not
 * mirrored: the log has its changes from before it left the publication. */
static bool route_row(ChangeDecoder *decoder, const PgoutputMessage *message, Error *err)
{
    for (;;) {
        size_t count;
        Route *route = routes_find(&decoder->routes, message->row.oid, &count);

        for (; count > 0 && is_served(decoder, route->track); count--)
            route++;
        if (count == 0)
            return true;
        bool is_mapped = route->version == route->track->known;

        if (!is_mapped && is_wanted(decoder, route->track, route->oid)) {
            if (!map_route(decoder, route, err))
                return false;
            continue;
        }
        LIST_PUSH(&decoder->served, route->track);
        if (is_mapped && !decode_row(decoder, route, message, err))
            return false;
        if (count == 1 && !decoder->has_looked)
            return true;
    }
}

/* The lake does not know which of its rows were in which partition. */
static void truncate_table(ChangeDecoder *decoder, Track *track, const uint32_t *oids, size_t count)
{
    const PgTable *table = track->known;

    for (size_t i = 0; i < table->leaf_count; i++) {
        if (is_taken(decoder, track, table->leaves[i].is_missing) &&
            oid_find(table->leaves[i].oid, oids, count, sizeof *oids) == NULL) {
            spoil(decoder, track, "only some of its partitions were truncated");
            return;
        }
    }
    changes_append_truncate(batch_for(decoder, table, false));
}

static void decode_truncate(ChangeDecoder *decoder, const PgoutputMessage *message)
{
    size_t count = message->truncate.count;
    uint32_t *oids = NEW_ARRAY(uint32_t, count);
    Reader reader = message->truncate.oids;

    for (size_t i = 0; i < count; i++)
        oids[i] = reader_u32_be(&reader);
    oid_sort(oids, count, sizeof *oids);
    for (size_t i = 0; i < count; i++) {
        size_t route_count;
        const Route *routes = routes_find(&decoder->routes, oids[i], &route_count);

        for (size_t route = 0; route < route_count; route++)
            if (is_wanted(decoder, routes[route].track, oids[i]) &&
                !is_served(decoder, routes[route].track))
                LIST_PUSH(&decoder->served, routes[route].track);
    }
    for (size_t i = 0; i < decoder->served.count; i++)
        truncate_table(decoder, decoder->served.items[i], oids, count);
    free(oids);
}

bool change_decode(ChangeDecoder *decoder, const PgoutputMessage *message, Transaction transaction,
                   const ChangeSink *sink, Error *err)
{
    decoder->transaction = transaction;
    decoder->sink = sink;
    decoder->has_looked = false;
    decoder->served.count = 0;
    decoder->changer.rows.on_reject = sink->on_reject;
    decoder->changer.rows.context = sink->context;
    decoder->changer.rows.position = transaction.mark;

    if (message->kind == PGOUTPUT_RELATION)
        routes_describe(&decoder->routes, message);
    else if (message->kind == PGOUTPUT_TRUNCATE)
        decode_truncate(decoder, message);
    else
        return route_row(decoder, message, err);
    return true;
}
