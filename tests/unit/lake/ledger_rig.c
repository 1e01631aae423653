#include "ledger_rig.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "lake/iceberg/ledger/live_files.h"
#include "lake/iceberg/ledger/snapshot_draft.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "support/single_commit.h"
#include "support/temporary_folder.h"

Book book;

static LedgerOptions options_on(Store *store)
{
    LedgerOptions options = {.store = store, .pipeline = "main"};
    Error err;

    ASSERT_SUCCEEDS(catalog_open(&(CatalogOptions){0}, store, NULL, &options.catalog, &err));
    return options;
}

int book_set_up(void **state)
{
    static Field fields[] = {
        {.name = "id", .type.kind = TYPE_LONG, .required = true, .is_key = true},
        {.name = "tags", .type = {TYPE_DECIMAL, 9, 2, .is_list = true}},
    };
    static const Schema schema = {fields, COUNT_OF(fields)};
    Store *store;
    Error err;

    (void)state;
    book = (Book){.folder = temporary_folder_create(), .schema = &schema};
    ASSERT_SUCCEEDS(store_open(&(StoreOptions){.warehouse = book.folder}, &store, &err));
    book.faulty = faulty_store_wrap(store);
    book.options = options_on(&book.faulty->store);
    book.direct = options_on(store);
    return 0;
}

int book_tear_down(void **state)
{
    (void)state;
    for (size_t i = 0; i < book.ledgers.count; i++)
        ledger_close(book.ledgers.items[i]);
    free(book.ledgers.items);
    catalog_close(book.options.catalog);
    catalog_close(book.direct.catalog);
    store_close(&book.faulty->store);
    arena_free(&book.arena);
    temporary_folder_remove(book.folder);
    return 0;
}

const char *book_path(const char *name)
{
    return arena_printf(&book.arena, "%s/public/t/metadata/%s", book.folder, name);
}

const char *book_version_path(int64_t version)
{
    return book_path(arena_printf(&book.arena, "v%" PRId64 ".metadata.json", version));
}

void book_write(const char *path, const char *text)
{
    Error err;

    ASSERT_SUCCEEDS(
        store_put(book.direct.store, path, slice_of_text(text), STORE_PUT_ADVISORY, &err));
}

const char *book_read(const char *path)
{
    Buffer bytes = {0};
    Error err;

    ASSERT_SUCCEEDS(file_read_all(path, SIZE_MAX, &bytes, &err));
    const char *text = arena_slice_text(&book.arena, buffer_slice(&bytes));

    buffer_free(&bytes);
    return text;
}

typedef LIST(const char *) Paths;

typedef struct {
    const char *folder;
    const char *pattern;
    Paths found;
} Search;

static void note_path(void *context, const char *name)
{
    Search *search = context;

    if (text_matches(search->pattern, name))
        LIST_PUSH(&search->found, arena_printf(&book.arena, "%s%s", search->folder, name));
}

static Paths paths_ending_in(const char *suffix)
{
    const char *folders[] = {book_path(""), book_path("manifests/")};
    Search search = {.pattern = arena_printf(&book.arena, "*%s", suffix)};
    Error err;

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        search.folder = folders[i];
        ASSERT_SUCCEEDS(store_list(book.direct.store, search.folder, note_path, &search, &err));
    }
    return search.found;
}

size_t book_count_files(const char *suffix)
{
    Paths paths = paths_ending_in(suffix);

    free(paths.items);
    return paths.count;
}

Ledger *book_create(void)
{
    Ledger *ledger;
    Error err;

    ASSERT_SUCCEEDS(ledger_create(&book.options, BOOK_TABLE, book.sharing, book.schema,
                                  (Properties){0}, &ledger, &err));
    LIST_PUSH(&book.ledgers, ledger);
    return ledger;
}

bool book_try_open(const LedgerOptions *options, Ledger **out, Error *err)
{
    if (!ledger_open(options, BOOK_TABLE, book.sharing, out, err))
        return false;
    LIST_PUSH(&book.ledgers, *out);
    return true;
}

Ledger *book_open(const LedgerOptions *options)
{
    Ledger *ledger;
    Error err;

    ASSERT_SUCCEEDS(book_try_open(options, &ledger, &err));
    return ledger;
}

Ledger *book_claim(const LedgerOptions *options)
{
    Ledger *ledger = book_open(options);
    Error err;

    ASSERT_SUCCEEDS(ledger_claim(ledger, &err));
    return ledger;
}

char *book_data_file(const char *name)
{
    char *path = text_format("%s/%s", book.folder, name);
    int descriptor = creat(path, S_IRUSR | S_IWUSR);

    CHECK(descriptor >= 0);
    close(descriptor);
    return path;
}

FileChange book_change(const char *letters)
{
    static const ParquetColumnSummary columns[2];
    bool removes_all = *letters == '!';
    size_t count = strlen(letters) - removes_all;
    NewFile *files = ARENA_ARRAY(&book.arena, NewFile, count);

    for (size_t i = 0; i < count; i++) {
        unsigned char letter = (unsigned char)letters[removes_all + i];
        char *path = book_data_file((char[]){(char)letter, '\0'});

        files[i] = (NewFile){
            .content = isupper(letter) ? CONTENT_POSITION_DELETES : CONTENT_DATA,
            .location = arena_text(&book.arena, path),
            .summary = {.row_count = 10, .file_bytes = 100, .columns = columns},
            .first_target = "/a",
            .last_target = "/a",
        };
        free(path);
    }
    return (FileChange){.removes_all = removes_all, .files = files, .count = count};
}

bool book_try_commit(Ledger *ledger, const char *files, const char *position, Error *err)
{
    FileChange change = book_change(files != NULL ? files : "");
    StampUpdate update = {.position = position, .source = "cluster"};

    return commit_to_ledger(ledger, files != NULL ? &change : NULL, &update, err);
}

void book_commit(Ledger *ledger, const char *files, const char *position)
{
    Error err;

    ASSERT_SUCCEEDS(book_try_commit(ledger, files, position, &err));
}

static int compare_letters(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

const char *book_files(Ledger *ledger)
{
    FileListing listing;
    Error err;

    ASSERT_SUCCEEDS(ledger_list_files(ledger, &book.arena, &listing, &err));
    char *letters = ARENA_ARRAY(&book.arena, char, listing.count + 1);

    for (size_t i = 0; i < listing.count; i++)
        letters[i] = strrchr(listing.files[i].location, '/')[1];
    qsort(letters, listing.count, 1, compare_letters);
    return letters;
}

void book_assert_table(const char *files, const char *position)
{
    Ledger *ledger = book_open(&book.direct);

    assert_string_equal(book_files(ledger), files);
    assert_string_equal(ledger_stamp(ledger).position, position);
}

TableMetadata *book_metadata(void)
{
    TableMetadata *metadata;
    Error err;

    ASSERT_SUCCEEDS(catalog_load(book.direct.catalog, BOOK_TABLE, &metadata, &err));
    return metadata;
}

const char *book_summary(const char *key)
{
    TableMetadata *metadata = book_metadata();
    const char *value = json_string_value(json_object_get(metadata->current.summary, key));
    const char *copy = arena_text(&book.arena, value != NULL ? value : "absent");

    metadata_free(metadata);
    return copy;
}

/* Frees `base`. */
static void engine_apply(TableMetadata *base, const MetadataUpdate *update)
{
    TableMetadata *next;
    Error err;

    ASSERT_SUCCEEDS(catalog_commit(book.direct.catalog, BOOK_TABLE, base, update, &next, &err));
    metadata_free(next);
    metadata_free(base);
}

static ManifestList current_list(const TableMetadata *metadata)
{
    ManifestList list = {0};
    Error err;

    ASSERT_SUCCEEDS(live_files_read_list(book.direct.store, metadata, &list, &err));
    return list;
}

/* Frees `base` and `list`. */
static void engine_snapshot(TableMetadata *base, ManifestList *list, const char *files)
{
    FileChange change = book_change(files);
    SnapshotDraft draft = {
        .store = book.direct.store, .change = &change, .snapshot.id = snapshot_draft_new_id()};
    TableShape shape;
    Error err;

    ASSERT_SUCCEEDS(table_shape_read(base, &book.arena, &shape, &err));
    ASSERT_SUCCEEDS(snapshot_draft_write(&draft, base, list, &shape, (Properties){0}, &err));
    engine_apply(base, &(MetadataUpdate){.snapshot = &draft.snapshot});
    snapshot_draft_free(&draft);
    manifest_list_free(list);
}

void book_engine_commit(const char *files)
{
    TableMetadata *base = book_metadata();
    ManifestList list = current_list(base);

    engine_snapshot(base, &list, files);
}

void book_engine_rewrite_manifests(void)
{
    TableMetadata *base = book_metadata();
    ManifestList list = current_list(base);
    Error err;

    for (size_t i = 0; i < list.manifests.count; i++) {
        Manifest *manifest = &list.manifests.items[i];
        const char *copy = arena_printf(&book.arena, "%s.avro", manifest->location);
        Buffer bytes = {0};

        ASSERT_SUCCEEDS(store_get(book.direct.store, manifest->location, SIZE_MAX, &bytes, &err));
        ASSERT_SUCCEEDS(
            store_put(book.direct.store, copy, buffer_slice(&bytes), STORE_PUT_UNIQUE, &err));
        manifest->location = copy;
        buffer_free(&bytes);
    }
    engine_snapshot(base, &list, "");
}

void book_engine_set_property(const char *key, const char *value)
{
    engine_apply(book_metadata(), &(MetadataUpdate){.properties = {&(Property){key, value}, 1}});
}

/* Writes the next version by hand, with `value` under `key`. */
static void engine_set(const char *key, json_t *value)
{
    TableMetadata *base = book_metadata();
    TableMetadata *next;
    Buffer text = {0};
    Error err;

    ASSERT_SUCCEEDS(metadata_apply(base, &(MetadataUpdate){0}, &next, &err));
    json_build_set(next->root, key, value);
    json_build_dump(next->root, &text);
    book_write(book_version_path(base->version + 1), buffer_text(&text));
    book_write(book_path("version-hint.text"),
               arena_printf(&book.arena, "%" PRId64, base->version + 1));
    buffer_free(&text);
    metadata_free(next);
    metadata_free(base);
}

void book_engine_set_json(const char *key, const char *json)
{
    engine_set(key, memory_require(json_loads(json, JSON_DECODE_ANY, NULL)));
}

void book_engine_roll_back(int64_t snapshot_id)
{
    engine_set("current-snapshot-id", json_integer(snapshot_id));
}

static bool is_in_use(const char *path, const TableMetadata *metadata, const ManifestList *list)
{
    bool in_use = store_same_location(book.direct.store, path, metadata->current.manifest_list);

    for (size_t i = 0; i < list->manifests.count; i++)
        in_use |= store_same_location(book.direct.store, path, list->manifests.items[i].location);
    return in_use;
}

void book_engine_expire(void)
{
    TableMetadata *metadata = book_metadata();
    ManifestList list = current_list(metadata);
    Paths paths = paths_ending_in(".avro");
    json_t *snapshots = json_object_get(metadata->root, "snapshots");

    for (size_t i = 0; i < json_array_size(snapshots); i++)
        if (metadata_snapshot(metadata, i).id == metadata->current.id)
            engine_set("snapshots", json_build("[O]", json_array_get(snapshots, i)));
    for (size_t i = 0; i < paths.count; i++)
        if (!is_in_use(paths.items[i], metadata, &list))
            assert_int_equal(unlink(paths.items[i]), 0);
    free(paths.items);
    manifest_list_free(&list);
    metadata_free(metadata);
}

void book_engine_remove_old_versions(void)
{
    TableMetadata *metadata = book_metadata();

    for (int64_t version = 1; version < metadata->version; version++)
        (void)unlink(book_version_path(version));
    metadata_free(metadata);
}
