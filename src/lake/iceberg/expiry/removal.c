/* What is spared has two parts. The table's own snapshots are read from the catalog, whatever the
 * notices say, so no notice can harm the table.
 *
 * The snapshots that expired too lately may be many, and need not all be read. Each of them was in
 * the table when the oldest notice that is not due was written, or descends from one that was. So
 * any file that it shares with a snapshot that is due is reached from that one notice.
 *
 * The metadata is loaded before the notices are listed, so that a snapshot which expires meanwhile
 * is in one or the other. A notice goes after all its files. */
#include "lake/iceberg/expiry/removal.h"

#include "base/clock.h"
#include "base/text.h"
#include "lake/iceberg/expiry/notice.h"
#include "lake/iceberg/expiry/reach.h"

typedef struct {
    const Site *site;
    Removal *removal;
    NoticeFiles notices;
    size_t due_count;
    Reach reach;
    Bin bin;
} Pass;

static bool list_notices(Pass *pass, Error *err)
{
    if (!notice_files_list(pass->site, &pass->notices, err))
        return false;
    const NoticeFile *files = pass->notices.files.items;
    size_t count = pass->notices.files.count;

    pass->due_count = 0;
    while (pass->due_count < count && files[pass->due_count].time_us < pass->removal->before_us)
        pass->due_count++;
    pass->removal->next_us = pass->due_count < count ? files[pass->due_count].time_us : INT64_MAX;
    return true;
}

static bool spare_recent(Pass *pass, Error *err)
{
    bool ok = true;
    bool found = false;

    for (size_t i = pass->due_count; ok && !found && i < pass->notices.files.count; i++) {
        Notice notice;

        ok = notice_read(pass->site, pass->notices.files.items[i].location, &notice, err) &&
             reach_add_expired(&pass->reach, notice.kept, NULL, err) &&
             reach_add_expired(&pass->reach, notice.expired, NULL, err);
        found = notice.expired.count > 0;
        notice_free(&notice);
    }
    return ok;
}

static bool carry_out(Pass *pass, const char *location, Error *err)
{
    Notice notice;
    bool ok = notice_read(pass->site, location, &notice, err) &&
              reach_add_expired(&pass->reach, notice.expired, &pass->bin, err);
    bool is_anothers =
        notice.table_uuid != NULL && !text_equal(notice.table_uuid, pass->site->uuid);

    notice_free(&notice);
    return ok && (is_anothers || pass->removal->is_dry_run ||
                  store_delete(pass->site->store, location, err));
}

static bool pretend(Pass *pass, const TableMetadata *metadata, Error *err)
{
    const Cull *pretended = pass->removal->pretended;
    LIST(const char *) lists = {0};

    for (size_t i = 0; pretended != NULL && i < metadata_snapshot_count(metadata); i++) {
        Snapshot snapshot = metadata_snapshot(metadata, i);

        if (cull_has(pretended, snapshot.id))
            LIST_PUSH(&lists, snapshot.manifest_list);
    }
    bool ok =
        reach_add_expired(&pass->reach, (TextList){lists.items, lists.count}, &pass->bin, err);

    free(lists.items);
    return ok;
}

static bool remove_due(Pass *pass, const TableMetadata *metadata, Error *err)
{
    bool ok = list_notices(pass, err) &&
              reach_add_table(&pass->reach, metadata, pass->removal->pretended, err) &&
              spare_recent(pass, err);

    for (size_t i = 0; ok && i < pass->due_count; i++)
        ok = carry_out(pass, pass->notices.files.items[i].location, err);
    return ok && pretend(pass, metadata, err);
}

static bool load_and_remove(Pass *pass, Error *err)
{
    TableMetadata *metadata;

    if (!site_load(pass->site, &metadata, err))
        return false;
    bool ok = !cull_is_allowed(metadata) || remove_due(pass, metadata, err);

    metadata_free(metadata);
    return ok;
}

int64_t removal_due_before_us(int64_t delay_ms)
{
    int64_t now_us = clock_wall_us();

    return now_us - MIN_OF(delay_ms, now_us / 1000) * 1000;
}

bool removal_run(const Site *site, Removal *removal, Error *err)
{
    Pass pass = {.site = site,
                 .removal = removal,
                 .reach = {.site = site},
                 .bin = {site, removal->is_dry_run, .total = &removal->removed}};

    CHECK(removal->is_dry_run || removal->pretended == NULL);
    bool ok = list_notices(&pass, err) &&
              ((pass.due_count == 0 && removal->pretended == NULL) || load_and_remove(&pass, err));

    bin_free(&pass.bin);
    reach_free(&pass.reach);
    notice_files_free(&pass.notices);
    return ok || error_wrap(err, "removing the files of expired snapshots");
}
