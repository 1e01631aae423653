/* These changes belong to the lake's side of the comparison, so the pipeline's code decodes them.
 */
#include "source/mysql/audit/replay.h"

#include "base/text.h"
#include "source/mysql/change.h"
#include "source/mysql/ddl/statement.h"

enum {
    WAIT_MS = 1000
};

typedef struct {
    MyAudited *table;
    bool is_given_up;
    bool is_written; /* by this transaction */
    ChangeBatch changes;
} Replayed;

/* What the rows of one table map are to us. */
typedef struct {
    uint64_t serial;
    Replayed *replayed; /* may be NULL */
    MyBinding *binding; /* NULL until its first rows */
    LIST(Replayed *) descendants;
} Route;

typedef struct {
    const MyStretch *stretch;
    const ChangeVisitor *visitor; /* NULL if only upheavals are wanted */
    Binlog *binlog;
    Replayed *tables;
    LIST(Route) routes; /* by the slots of their maps */
    LIST(Replayed *) written;
    MyChangeDecoder decoder;
} Replay;

static const MyDefinition *definition_of(const Replayed *replayed)
{
    return &replayed->table->version->definition;
}

/* Whether the lake lacks the transaction at hand, for that table. */
static bool lacks(const Replay *replay, const Replayed *replayed)
{
    return replayed->table->follows && !replayed->is_given_up &&
           !my_position_covers(&replayed->table->from, &binlog_transaction(replay->binlog)->mark);
}

static void hand_over(const Replay *replay, Replayed *replayed)
{
    replayed->is_given_up =
        !replay->visitor->on_changes(replayed->table->context, &replayed->changes);
    batch_clear(&replayed->changes.rows);
    replayed->changes.kinds.size = 0;
}

static Route *find_route(Replay *replay, const TableMap *map)
{
    while (replay->routes.count <= map->slot)
        LIST_PUSH(&replay->routes, (Route){0});
    Route *route = &replay->routes.items[map->slot];

    if (route->serial == map->serial)
        return route;
    my_binding_free(route->binding);
    free((void *)route->descendants.items);
    *route = (Route){.serial = map->serial};
    for (size_t i = 0; i < replay->stretch->count; i++) {
        Replayed *replayed = &replay->tables[i];

        if (my_name_compare(definition_of(replayed)->table, map->table) == 0)
            route->replayed = replayed;
        if (my_definition_ancestor(definition_of(replayed), map->table) != NULL)
            LIST_PUSH(&route->descendants, replayed);
    }
    return route;
}

static bool decode(Replay *replay, Route *route, const BinlogRows *rows, Error *err)
{
    const MyServer *server = replay->stretch->server;
    const MyTable *version = route->replayed->table->version;
    MyBinding *binding;

    if (rows->obstacle != NULL) {
        *err = *rows->obstacle;
        return false;
    }
    if (route->binding == NULL) {
        if (!my_bind_log(server, server->control, version, rows->map, &binding, err))
            return false;
        route->binding = binding;
    }
    return my_changes_decode(&replay->decoder, version, route->binding, rows,
                             &route->replayed->changes, err);
}

static bool take_rows(Replay *replay, const BinlogRows *rows, Error *err)
{
    Route *route = find_route(replay, rows->map);
    Replayed *replayed = route->replayed;

    for (size_t i = 0; i < route->descendants.count; i++) {
        Replayed *descendant = route->descendants.items[i];

        if (descendant->table->base.doubt == NULL && lacks(replay, descendant) &&
            my_changes_cascade(&replay->decoder,
                               my_definition_ancestor(definition_of(descendant), rows->map->table),
                               rows))
            my_audited_doubt(descendant->table);
    }
    if (replayed == NULL || !lacks(replay, replayed))
        return true;
    if (!replayed->is_written)
        LIST_PUSH(&replay->written, replayed);
    replayed->is_written = true;
    if (decode(replay, route, rows, err)) {
        hand_over(replay, replayed);
    } else if (err->kind == ERROR_GAP) {
        my_audited_note_gap(replayed->table, err->message);
    } else if (err->kind == ERROR_CONFLICT || err->kind == ERROR_DECISION) {
        replayed->is_given_up = true;
        replay->visitor->on_misfit(replayed->table->context, err);
    } else {
        return false;
    }
    return true;
}

/* NULL if it leaves the columns and the rows as they are. */
static const char *explain_alteration(const MyDefinition *before, const Alteration *alteration,
                                      Arena *arena)
{
    MyDefinition after;
    const char *cause = my_alter(before, alteration, arena, &after);
    Error difference;

    if (cause != NULL)
        return cause;
    if (!my_definition_match(before, &after, &difference))
        return arena_text(arena, difference.message);
    return after.highest > before->highest ? "a column was dropped and added again" : NULL;
}

/* NULL if it does nothing to that table. */
static const char *explain(const Effect *effect, const MyDefinition *definition, Arena *arena)
{
    if (effect->kind == EFFECT_DROPS_SPACE)
        return text_equal(effect->table.space, definition->table.space) ? "its database was dropped"
                                                                        : NULL;
    if (effect->kind == EFFECT_RENAMES && my_name_compare(effect->new_name, definition->table) == 0)
        return "another table has taken its name";
    if (my_name_compare(effect->table, definition->table) != 0)
        return NULL;
    switch (effect->kind) {
    case EFFECT_CREATES:
        return effect->is_conditional ? NULL : "it was made anew";
    case EFFECT_ALTERS:
        return explain_alteration(definition, effect->alteration, arena);
    case EFFECT_TRUNCATES:
        return "it was truncated";
    case EFFECT_REWRITES:
        return effect->cause;
    case EFFECT_RENAMES:
        return "it was renamed";
    case EFFECT_DROPS:
    case EFFECT_DROPS_SPACE:
        break;
    }
    return "it was dropped";
}

static void apply(const Replay *replay, Replayed *replayed, const Effect *effect, Arena *arena)
{
    MyAudited *table = replayed->table;
    const char *cause = explain(effect, definition_of(replayed), arena);

    if (replay->visitor == NULL) {
        if (cause != NULL && table->upheaval == NULL)
            table->upheaval = arena_text(&table->arena, cause);
        return;
    }
    if (!lacks(replay, replayed))
        return;
    if (cause != NULL && effect->kind == EFFECT_TRUNCATES) {
        changes_append_truncate(&replayed->changes);
        hand_over(replay, replayed);
    } else if (cause != NULL) {
        my_audited_note_drift(table, cause);
    } else if ((effect->kind == EFFECT_RENAMES || effect->kind == EFFECT_REWRITES) &&
               my_definition_ancestor(definition_of(replayed), effect->table) != NULL) {
        my_audited_doubt(table);
    }
}

static bool take_statement(Replay *replay, const BinlogStatement *statement, Error *err)
{
    const MyServer *server = replay->stretch->server;
    Arena arena = {0};
    Effects effects;
    bool ok = my_statement_read(server, server->control, statement, &arena, &effects, err);

    for (size_t i = 0; ok && i < effects.count; i++)
        for (size_t j = 0; j < replay->stretch->count; j++)
            apply(replay, &replay->tables[j], &effects.items[i], &arena);
    arena_free(&arena);
    if (ok || err->kind != ERROR_GAP)
        return ok;
    /* Such a write is no DDL, so a view is safe from it. */
    for (size_t i = 0; replay->visitor != NULL && i < replay->stretch->count; i++)
        if (lacks(replay, &replay->tables[i]))
            my_audited_note_gap(replay->tables[i].table, err->message);
    return true;
}

static bool take_change(Replay *replay, const BinlogItem *item, Error *err)
{
    if (item->kind == BINLOG_ROWS)
        return take_rows(replay, &item->rows, err);
    for (size_t i = 0; item->kind == BINLOG_UNDONE && i < replay->written.count; i++)
        my_audited_note_drift(replay->written.items[i]->table,
                              "the binlog has rows of it that were rolled back");
    for (size_t i = 0; item->kind == BINLOG_UNSEEN && i < replay->stretch->count; i++)
        if (lacks(replay, &replay->tables[i]))
            my_audited_note_drift(replay->tables[i].table,
                                  "an XA transaction was committed whose rows are not known");
    return true;
}

static bool take_item(Replay *replay, const BinlogItem *item, Error *err)
{
    const BinlogTransaction *transaction = binlog_transaction(replay->binlog);

    if (item->kind == BINLOG_BEGIN)
        while (replay->written.count > 0)
            replay->written.items[--replay->written.count]->is_written = false;
    if (transaction == NULL)
        return true;
    if (replay->visitor == NULL)
        return item->kind != BINLOG_STATEMENT || take_statement(replay, &item->statement, err);
    /* Commits need not be in the order of the log, so a later one can come before the end. */
    if (!my_position_covers(replay->stretch->end, &transaction->mark))
        return true;
    replay->decoder.rows.position = transaction->mark_text;
    return item->kind == BINLOG_STATEMENT ? take_statement(replay, &item->statement, err)
                                          : take_change(replay, item, err);
}

static bool read_log(Replay *replay, Error *err)
{
    const MyStretch *stretch = replay->stretch;
    const Flag *cancel = stretch->server->options->cancel;
    BinlogItem item;

    if (!binlog_open(stretch->server, stretch->start, cancel, &replay->binlog, err))
        return false;
    while (binlog_transaction(replay->binlog) != NULL ||
           !my_position_covers(binlog_position(replay->binlog), stretch->end)) {
        if (cancel != NULL && flag_is_raised(cancel))
            return error_set(err, ERROR_CANCELLED, "cancelled");
        if (!binlog_next(replay->binlog, WAIT_MS, cancel, &item, err) ||
            !take_item(replay, &item, err))
            return false;
    }
    return true;
}

/* What the column holds in place of such a value is compared like any other. */
static void pass_reject(void *context, const Reject *reject)
{
    (void)context;
    (void)reject;
}

static void free_replay(Replay *replay)
{
    for (size_t i = 0; i < replay->routes.count; i++) {
        my_binding_free(replay->routes.items[i].binding);
        free((void *)replay->routes.items[i].descendants.items);
    }
    for (size_t i = 0; i < replay->stretch->count; i++)
        changes_free(&replay->tables[i].changes);
    binlog_close(replay->binlog);
    my_change_decoder_free(&replay->decoder);
    free(replay->routes.items);
    free((void *)replay->written.items);
    free(replay->tables);
}

static bool run(const MyStretch *stretch, const ChangeVisitor *visitor, Error *err)
{
    if (my_position_covers(stretch->start, stretch->end))
        return true;
    Replay replay = {stretch, visitor, .tables = NEW_ARRAY(Replayed, stretch->count),
                     .decoder.rows.on_reject = pass_reject};

    for (size_t i = 0; i < stretch->count; i++) {
        replay.tables[i].table = stretch->tables[i];
        changes_init(&replay.tables[i].changes, stretch->tables[i]->base.schema);
    }
    bool ok = read_log(&replay, err);

    free_replay(&replay);
    return ok || error_wrap(err, "reading the binlog");
}

bool my_replay_changes(const MyStretch *stretch, const ChangeVisitor *visitor, Error *err)
{
    return run(stretch, visitor, err);
}

bool my_replay_upheavals(const MyStretch *stretch, Error *err)
{
    return run(stretch, NULL, err);
}
