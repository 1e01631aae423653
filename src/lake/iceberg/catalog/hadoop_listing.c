#include "lake/iceberg/catalog/hadoop_listing.h"

#include "base/log.h"
#include "base/thread.h"
#include "lake/iceberg/catalog/folder_name.h"

typedef struct {
    Arena arena;
    LIST(const char *) folders;
} Folders;

typedef struct {
    Store *store;
    Folders spaces;
    Mutex mutex; /* over `out` */
    TableNames *out;
} Listing;

static void note_folder(void *context, const char *name)
{
    Folders *found = context;

    LIST_PUSH(&found->folders, arena_text(&found->arena, name));
}

static void folders_free(Folders *found)
{
    free(found->folders.items);
    arena_free(&found->arena);
}

static void add_tables(Listing *listing, const char *space, Folders *tables)
{
    mutex_lock(&listing->mutex);
    for (size_t i = 0; i < tables->folders.count; i++) {
        const char *name = folder_name_decode(tables->folders.items[i], &tables->arena);

        if (name != NULL)
            table_names_add(listing->out, (TableName){space, name});
    }
    mutex_unlock(&listing->mutex);
}

/* A folder that is closed to us, as lost+found is, hides only its own tables. */
static bool list_space(void *context, size_t item, Error *err)
{
    Listing *listing = context;
    const char *folder = listing->spaces.folders.items[item];
    Folders tables = {0};
    const char *space = folder_name_decode(folder, &tables.arena);
    const char *location = arena_printf(&tables.arena, "%s/%s", store_root(listing->store), folder);
    bool ok =
        space == NULL || store_list_folders(listing->store, location, note_folder, &tables, err);

    if (ok)
        add_tables(listing, space, &tables);
    else
        log_error(LOG_DEBUG, err);
    folders_free(&tables);
    return ok || err->kind == ERROR_FATAL;
}

bool hadoop_listing_read(Store *store, TableNames *out, Error *err)
{
    Listing listing = {.store = store, .mutex = MUTEX_INITIALIZER, .out = out};
    bool ok = store_list_folders(store, store_root(store), note_folder, &listing.spaces, err) &&
              store_for_each(store, listing.spaces.folders.count, list_space, &listing, err);

    folders_free(&listing.spaces);
    mutex_destroy(&listing.mutex);
    return ok;
}
