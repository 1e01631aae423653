/* These changes belong to the lake's side of the comparison, so the pipeline's code decodes them.
 */
#include "source/postgres/audit/replay.h"

#include "source/postgres/oid.h"
#include "source/postgres/row_change.h"

typedef struct {
    const Audited *table;
    bool is_given_up;
    size_t truncated_leaves; /* by the message at hand */
    ChangeBatch changes;
} Replayed;

/* A relation that holds rows of a table, as the log last described it. */
typedef struct {
    Route route; /* which begins with the oid, and has no version while the columns are others */
    Replayed *replayed;
} ReplayedLeaf;

typedef struct {
    Server *server;
    const ChangeVisitor *visitor;
    LIST(ReplayedLeaf) leaves; /* by oid */
    size_t table_count;        /* that are not given up */
    RowChanger changer;
} Replay;

/* NULL past the last. A relation is in two tables once a mirrored one becomes a partition. */
static ReplayedLeaf *next_leaf(Replay *replay, ReplayedLeaf *leaf)
{
    bool is_last = leaf + 1 == replay->leaves.items + replay->leaves.count;

    return !is_last && leaf[1].route.oid == leaf->route.oid ? leaf + 1 : NULL;
}

/* NULL for a relation that is not compared. */
static ReplayedLeaf *first_leaf(const Replay *replay, uint32_t oid)
{
    ReplayedLeaf *leaf = oid_find(oid, replay->leaves.items, replay->leaves.count, sizeof *leaf);

    while (leaf != NULL && leaf > replay->leaves.items && leaf[-1].route.oid == oid)
        leaf--;
    return leaf;
}

static bool is_wanted(const ReplayedLeaf *leaf, Lsn commit_start)
{
    return !leaf->replayed->is_given_up && commit_start >= leaf->replayed->table->from;
}

static void give_up(Replay *replay, Replayed *replayed)
{
    replayed->is_given_up = true;
    replay->table_count--;
}

static void report_misfit(Replay *replay, Replayed *replayed, const Error *why)
{
    give_up(replay, replayed);
    replay->visitor->on_misfit(replayed->table->context, why);
}

static void hand_over(Replay *replay, Replayed *replayed)
{
    if (!replay->visitor->on_changes(replayed->table->context, &replayed->changes))
        give_up(replay, replayed);
    batch_clear(&replayed->changes.rows);
    replayed->changes.kinds.size = 0;
}

static void describe(Replay *replay, ReplayedLeaf *leaf, const PgoutputMessage *message)
{
    const PgTable *version = leaf->replayed->table->version;
    Arena arena = {0};
    Sighting sighting = sighting_from_log(message, replay->server, &arena);

    pg_table_replace(&leaf->route.version, NULL);
    if (placement_match(version, &sighting))
        route_map(&leaf->route, version, &sighting);
    arena_free(&arena);
}

static bool decode_row(Replay *replay, const ReplayedLeaf *leaf, const PgoutputMessage *message,
                       Error *err)
{
    const Route *route = &leaf->route;

    if (route->version == NULL || message->row.cell_count != route->cell_count)
        return error_set(err, ERROR_CONFLICT, "the log has rows of it with other columns");
    if (!row_change_names_row(route, message))
        return error_set(err, ERROR_CONFLICT, "the log names its rows by another key");
    return row_change_decode(&replay->changer, route, message, &leaf->replayed->changes, err);
}

static void replay_row(Replay *replay, const ReplayedLeaf *leaf, const PgoutputMessage *message)
{
    Error why;

    if (decode_row(replay, leaf, message, &why))
        hand_over(replay, leaf->replayed);
    else
        report_misfit(replay, leaf->replayed, &why);
}

static void settle_truncate(Replay *replay, Replayed *replayed)
{
    Error why;

    if (replayed->truncated_leaves == replayed->table->version->leaf_count) {
        changes_append_truncate(&replayed->changes);
        hand_over(replay, replayed);
    } else if (replayed->truncated_leaves > 0) {
        error_set(&why, ERROR_CONFLICT, "only some of its partitions were truncated");
        report_misfit(replay, replayed, &why);
    }
    replayed->truncated_leaves = 0;
}

static void replay_truncate(Replay *replay, Lsn commit_start, const PgoutputMessage *message)
{
    Reader oids = message->truncate.oids;

    for (size_t i = 0; i < message->truncate.count; i++)
        for (ReplayedLeaf *leaf = first_leaf(replay, reader_u32_be(&oids)); leaf != NULL;
             leaf = next_leaf(replay, leaf))
            leaf->replayed->truncated_leaves += is_wanted(leaf, commit_start);
    oids = message->truncate.oids;
    for (size_t i = 0; i < message->truncate.count; i++)
        for (ReplayedLeaf *leaf = first_leaf(replay, reader_u32_be(&oids)); leaf != NULL;
             leaf = next_leaf(replay, leaf))
            settle_truncate(replay, leaf->replayed);
}

static bool visit(void *context, Lsn commit_start, const PgoutputMessage *message)
{
    Replay *replay = context;

    if (message->kind == PGOUTPUT_TRUNCATE) {
        replay_truncate(replay, commit_start, message);
        return replay->table_count > 0;
    }
    bool describes = message->kind == PGOUTPUT_RELATION;
    uint32_t oid = describes ? message->relation.oid : message->row.oid;

    for (ReplayedLeaf *leaf = first_leaf(replay, oid); leaf; leaf = next_leaf(replay, leaf))
        if (describes)
            describe(replay, leaf, message);
        else if (is_wanted(leaf, commit_start))
            replay_row(replay, leaf, message);
    return replay->table_count > 0;
}

/* What the column holds in place of such a value is compared like any other. */
static void pass_reject(void *context, const Reject *reject)
{
    (void)context;
    (void)reject;
}

static void add_table(Replay *replay, Replayed *replayed, const Audited *table)
{
    const PgTable *version = table->version;

    replayed->table = table;
    replay->table_count += version->leaf_count > 0;
    changes_init(&replayed->changes, &version->base.schema);
    for (size_t i = 0; i < version->leaf_count; i++)
        LIST_PUSH(&replay->leaves, (ReplayedLeaf){{.oid = version->leaves[i].oid}, replayed});
}

static void replay_free(Replay *replay)
{
    for (size_t i = 0; i < replay->leaves.count; i++) {
        pg_table_release(replay->leaves.items[i].route.version);
        free(replay->leaves.items[i].route.field_of);
    }
    row_decoder_close(&replay->changer.rows);
    free(replay->leaves.items);
    free(replay);
}

bool replay_run(HeldLog *log, Server *server, Lsn end, Audited *const *tables, size_t count,
                const ChangeVisitor *visitor, Error *err)
{
    Replay *replay = NEW(Replay);
    Replayed *replayed = NEW_ARRAY(Replayed, count);
    bool ok = row_decoder_open(&replay->changer.rows, server->encoding_name, err);

    replay->server = server;
    replay->visitor = visitor;
    replay->changer.rows.on_reject = pass_reject;
    for (size_t i = 0; i < count; i++)
        if (tables[i]->from != 0)
            add_table(replay, &replayed[i], tables[i]);
    oid_sort(replay->leaves.items, replay->leaves.count, sizeof(ReplayedLeaf));
    ok = ok && (replay->table_count == 0 || held_log_read(log, server, end, visit, replay, err));
    for (size_t i = 0; i < count; i++)
        changes_free(&replayed[i].changes);
    free(replayed);
    replay_free(replay);
    return ok;
}
