/* The policy over long runs of commits, with manifests that are only numbers. */
#include "lake/iceberg/ledger/merge_policy.h"
#include "lake/iceberg/metadata/manifest_writer.h"
#include "support/assertions.h"

enum {
    COMMITS = 10000,
    HEADER_BYTES = 4000,
    ENTRY_BYTES = 60,
};

typedef struct {
    ManifestList list;
    int64_t added;
    int64_t copied;
    size_t merging_commits;
    size_t most_manifests;
} Run;

static void add_manifest(ManifestList *list, bool holds_deletes, int64_t files)
{
    LIST_PUSH(&list->manifests, (Manifest){.holds_deletes = holds_deletes,
                                           .file_bytes = HEADER_BYTES + files * ENTRY_BYTES,
                                           .file_counts[ENTRY_ADDED] = files});
}

static void commit(Run *run, Merging merging, int64_t data_files, int64_t delete_files)
{
    ManifestList *list = &run->list;
    bool *is_chosen = NEW_ARRAY(bool, list->manifests.count);
    int64_t files[] = {data_files, delete_files};
    int64_t bytes[2] = {0};
    size_t kept = 0;

    merge_policy_choose(list, merging, is_chosen);
    for (size_t i = 0; i < list->manifests.count; i++) {
        Manifest manifest = list->manifests.items[i];

        if (!is_chosen[i]) {
            list->manifests.items[kept++] = manifest;
            continue;
        }
        files[manifest.holds_deletes] += manifest_live_files(&manifest);
        bytes[manifest.holds_deletes] += manifest.file_bytes;
        run->copied += manifest_live_files(&manifest);
    }
    assert_true(merging != MERGING_DUE ||
                MAX_OF(bytes[0], bytes[1]) <= (int64_t)MANIFEST_TARGET_BYTES);
    run->merging_commits += kept < list->manifests.count;
    list->manifests.count = kept;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] > 0)
            add_manifest(list, i == 1, files[i]);
    run->added += data_files + delete_files;
    run->most_manifests = MAX_OF(run->most_manifests, list->manifests.count);
    free(is_chosen);
}

static void small_commits_leave_few_manifests_at_a_bounded_cost(void **state)
{
    (void)state;
    for (int64_t spread = 1; spread <= 27; spread *= 3) {
        Run run = {0};

        for (int64_t i = 0; i < COMMITS; i++)
            commit(&run, MERGING_DUE, 1 + i * i % spread, (1 + i * 7) % (spread + 1));
        assert_in_range(run.most_manifests, 2, 20);
        assert_in_range(run.copied, run.added, 24 * run.added);
        assert_in_range(run.merging_commits, 1, COMMITS / 3);
        manifest_list_free(&run.list);
    }
}

static void a_neglected_table_catches_up_in_a_few_commits(void **state)
{
    Run run = {0};

    (void)state;
    for (int i = 0; i < COMMITS; i++)
        add_manifest(&run.list, false, 1);
    commit(&run, MERGING_NONE, 1, 0);
    assert_int_equal(run.list.manifests.count, COMMITS + 1);
    for (int i = 0; i < 6; i++)
        commit(&run, MERGING_DUE, 1, 0);
    assert_in_range(run.list.manifests.count, 1, 5);
    manifest_list_free(&run.list);
}

static void a_thorough_merge_leaves_only_the_full_ones(void **state)
{
    Run run = {0};

    (void)state;
    add_manifest(&run.list, false, MANIFEST_TARGET_BYTES / ENTRY_BYTES);
    add_manifest(&run.list, false, 5000);
    add_manifest(&run.list, false, 1);
    commit(&run, MERGING_DUE, 0, 0);
    assert_int_equal(run.copied, 0);
    commit(&run, MERGING_THOROUGH, 0, 0);
    assert_int_equal(run.copied, 5001);
    manifest_list_free(&run.list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_commits_leave_few_manifests_at_a_bounded_cost),
        cmocka_unit_test(a_neglected_table_catches_up_in_a_few_commits),
        cmocka_unit_test(a_thorough_merge_leaves_only_the_full_ones),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
