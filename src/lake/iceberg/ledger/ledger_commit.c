/* Takes commits through the catalog: all in one request where it is atomic, and otherwise stage by
 * stage. Either way the manifests of all are written first, side by side. */
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/iceberg/ledger/culprits.h"
#include "lake/iceberg/memo.h"

enum {
    COMMIT_TRIES_MAX = 24,
    DOUBTS_MAX = 4, /* lost replies and passing faults in one commit */
    BACKOFF_FIRST_MS = 2,
    BACKOFF_MOST_MS = 250,
    QUIET_HISTORY_MAX = 1000, /* manifests, or snapshots */
};

/* Commits that go into one request. There is at least one. */
typedef struct {
    Commit *items;
    size_t count;
} Group;

static const LedgerOptions *options_of(Group group)
{
    return &group.items[0].ledger->options;
}

static bool blame(Commit *commit, Error *err)
{
    commit->is_culprit = true;
    return error_wrap(err, "committing to %s.%s", commit->ledger->name.space,
                      commit->ledger->name.name);
}

static bool prepare_one(void *commits, size_t item, Error *err)
{
    Commit *commit = &((Commit *)commits)[item];

    return commit_prepare(commit, err) || blame(commit, err);
}

static bool ready_one(void *commits, size_t item, Error *err)
{
    Commit *commit = &((Commit *)commits)[item];

    return prepare_one(commits, item, err) &&
           (commit->is_made || commit_await_files(commit, err) || blame(commit, err));
}

static bool send(Catalog *catalog, CatalogChange *changes, size_t count, Error *err)
{
    if (count > 1)
        return catalog_commit_all(catalog, changes, count, err) ||
               error_wrap(err, "committing to %zu tables at once", count);
    return catalog_commit(catalog, changes->name, changes->base, changes->update, &changes->result,
                          err) ||
           error_wrap(err, "committing to %s.%s", changes->name.space, changes->name.name);
}

/* `changes` are those of the commits that were not yet made, in order. */
static bool take_results(Group group, const CatalogChange *changes, Error *err)
{
    bool ok = true;

    for (size_t i = 0; i < group.count; i++)
        if (!group.items[i].is_made)
            ok &= commit_adopt(&group.items[i], (changes++)->result, err) ||
                  blame(&group.items[i], err);
    return ok;
}

static void note_failure(Group group, size_t sent_count, ErrorKind kind)
{
    for (size_t i = 0; i < group.count; i++) {
        Commit *commit = &group.items[i];

        if (commit->is_made)
            continue;
        commit->is_culprit = sent_count == 1;
        commit->is_in_doubt |= kind == ERROR_UNKNOWN;
        commit->is_unsettled |= sent_count > 1 || kind == ERROR_CONFLICT;
        commit->ledger->is_behind = true;
    }
}

static bool attempt(Group group, Error *err)
{
    const LedgerOptions *options = options_of(group);

    for (size_t i = 0; i < group.count; i++)
        group.items[i].is_culprit = false;
    if (!culprits_watch(group.items, group.count, ready_one, err))
        return false;
    CatalogChange *changes = NEW_ARRAY(CatalogChange, group.count);
    size_t count = 0;

    for (size_t i = 0; i < group.count; i++) {
        const Commit *commit = &group.items[i];

        if (!commit->is_made)
            changes[count++] = (CatalogChange){.name = commit->ledger->name,
                                               .base = commit->ledger->view.metadata,
                                               .update = &commit->update};
    }
    bool is_sent = count == 0 || send(options->catalog, changes, count, err);
    bool ok = is_sent && take_results(group, changes, err);

    if (!is_sent)
        note_failure(group, count, err->kind);
    free(changes);
    return ok;
}

/* A request can no longer land once one of its tables has moved past it. */
static bool is_in_doubt(Group group)
{
    for (size_t i = 0; i < group.count; i++)
        if (!group.items[i].is_in_doubt)
            return false;
    return true;
}

static bool explain_failure(Group group, Error *err)
{
    bool is_fenced = err->kind == ERROR_DECISION || err->kind == ERROR_GAP;
    bool has_change = false;

    for (size_t i = 0; i < group.count; i++)
        has_change |= group.items[i].has_change;

    /* With no files at stake, being fenced matters more than whether the stamp was stored first. */
    if (is_in_doubt(group) && (has_change || !is_fenced)) {
        err->kind = ERROR_UNKNOWN;
        return error_wrap(err, "a commit may or may not have been made");
    }
    if (err->kind == ERROR_CONFLICT)
        err->kind = ERROR_RETRY;
    return false;
}

/* Loads the tables once more, so that the files of a commit that was not made can be removed. */
static void settle(Group group)
{
    Error err;

    if (!culprits_watch(group.items, group.count, prepare_one, &err))
        log_error(LOG_DEBUG, &err);
}

/* It also succeeds, with commits left to make, if the catalog cannot take them together. */
static bool publish(Group group, Error *err)
{
    unsigned doubts = 0;

    for (unsigned tries = 1; group.count == 1 || catalog_is_atomic(options_of(group)->catalog);
         tries++) {
        if (attempt(group, err))
            break;
        bool is_passing =
            (err->kind == ERROR_UNKNOWN || err->kind == ERROR_RETRY) && !err->is_lasting;
        bool goes_on = err->kind == ERROR_CONFLICT ||
                       (is_in_doubt(group) && is_passing && ++doubts <= DOUBTS_MAX);

        if (tries == COMMIT_TRIES_MAX && err->kind == ERROR_CONFLICT)
            settle(group);
        if (!goes_on || tries == COMMIT_TRIES_MAX) {
            culprits_find(group.items, group.count, err);
            return explain_failure(group, err);
        }
        if (tries > 1)
            clock_sleep_ms(random_backoff_ms(tries - 1, BACKOFF_FIRST_MS, BACKOFF_MOST_MS));
    }
    return true;
}

static bool publish_one(void *commits, size_t item, Error *err)
{
    Commit *commit = &((Commit *)commits)[item];

    return commit->is_made || publish((Group){commit, 1}, err);
}

static bool publish_in_stages(Group all, const LedgerCommit *requests, Error *err)
{
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && requests[end].stage == requests[first].stage)
            end++;
        if (!culprits_watch(all.items + first, end - first, publish_one, err))
            return false;
    }
    return true;
}

static bool check_owner(const Ledger *ledger, Error *err)
{
    const char *owner = ledger_stamp(ledger).owner;

    if (ledger->sharing == TABLE_SHARED || text_equal(owner, ledger->options.pipeline))
        return true;
    if (owner == NULL)
        error_set(err, ERROR_DECISION, "the table %s.%s has no owner, so walberg did not make it",
                  ledger->name.space, ledger->name.name);
    else
        error_set(err, ERROR_DECISION, "the table %s.%s is owned by the pipeline %s",
                  ledger->name.space, ledger->name.name, owner);
    return error_hint(err, "choose another namespace or table name, or " CURE_MOVE_AWAY,
                      ledger->location);
}

static bool claim(Ledger *ledger, Purpose purpose, const FileChange *change,
                  const StampUpdate *stamp, Error *err)
{
    Commit commit;

    commit_init(&commit, ledger, purpose, change, stamp);
    bool ok = culprits_watch(&commit, 1, publish_one, err);

    commit_end(&commit);
    return ok;
}

bool ledger_claim(Ledger *ledger, Error *err)
{
    Stamp stamp = ledger_stamp(ledger);
    StampUpdate same = {.position = stamp.position, .source = stamp.source};

    return ledger->is_claimed ||
           (check_owner(ledger, err) && claim(ledger, PURPOSE_CLAIM, NULL, &same, err));
}

bool ledger_take_over(Ledger *ledger, Properties notes, Error *err)
{
    CHECK(!ledger->is_claimed && ledger->sharing == TABLE_OWNED);
    return claim(ledger, PURPOSE_TAKEOVER, NULL, &(StampUpdate){.notes = notes}, err);
}

bool ledger_renumber(Ledger *ledger, const Schema *schema, Error *err)
{
    FileChange change = {.schemas = schema, .schema_count = 1};

    return claim(ledger, PURPOSE_CLAIM, &change, &(StampUpdate){0}, err);
}

int64_t ledger_snapshot_id_after(const Ledger *ledger, bool has_change)
{
    return commit_makes_snapshot(ledger, PURPOSE_ROUND, has_change) ? ledger->next_snapshot_id
                                                                    : ledger_snapshot_id(ledger);
}

static void warn_of_long_history(const Ledger *ledger)
{
    size_t manifests = ledger->view.list.manifests.count;
    size_t snapshots = metadata_snapshot_count(ledger->view.metadata);

    if (MAX_OF(manifests, snapshots) <= QUIET_HISTORY_MAX || memo_has(ledger->uuid))
        return;
    memo_add(ledger->uuid);
    log_warn("the table %s.%s has %zu manifests and %zu snapshots, which slows its commits and "
             "its readers: " CURE_SHRINK,
             ledger->name.space, ledger->name.name, manifests, snapshots);
}

static bool end_one(void *commits, size_t item, Error *err)
{
    Commit *commit = &((Commit *)commits)[item];

    (void)err;
    if (commit->is_made)
        warn_of_long_history(commit->ledger);
    commit_end(commit);
    return true;
}

static bool check_request(LedgerCommit *request, Error *err)
{
    bool starts_anew = request->change != NULL && file_change_starts_anew(request->change);
    bool is_only_notes =
        request->change == NULL &&
        text_equal(request->update->position, ledger_stamp(request->ledger).position);

    /* Only a new copy can build on rows that were rolled back. */
    request->is_culprit =
        !check_owner(request->ledger, err) ||
        (!starts_anew && !is_only_notes && !ledger_check_history(request->ledger, err));
    return !request->is_culprit;
}

bool ledger_commit_all(LedgerCommit *requests, size_t count, Error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!check_request(&requests[i], err))
            return false;
    Group all = {NEW_ARRAY(Commit, count), count};

    for (size_t i = 0; i < count; i++)
        commit_init(&all.items[i], requests[i].ledger, PURPOSE_ROUND, requests[i].change,
                    requests[i].update);
    bool ok = culprits_watch(all.items, count, prepare_one, err) &&
              (count == 1 || publish(all, err)) && publish_in_stages(all, requests, err);

    for (size_t i = 0; i < count; i++) {
        requests[i].may_be_made = commit_may_be_made(&all.items[i]);
        requests[i].is_culprit = !ok && all.items[i].is_culprit;
    }
    CHECK(culprits_watch(all.items, count, end_one, err));
    free(all.items);
    return ok;
}
