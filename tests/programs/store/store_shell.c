/* Makes calls of store.h for the Python tests. Each line of input is a JSON object that names its
 * "call", and each line of output has the "value", or else the error. Bytes go through files. */
#include <jansson.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"
#include "store/store.h"

enum {
    UPLOADS_MAX = 256
};

typedef struct {
    Arena arena; /* for the life of the process, as is each request */
    json_t *request;
    json_t *value;
    Patience patience;
    Store *store;
    StoreUpload *uploads[UPLOADS_MAX];
    Buffer bytes; /* of the request's "file" */
} Shell;

typedef bool Call(Shell *shell, Error *err);

static atomic_int renewal_count;

static const char *text(const Shell *shell, const char *key)
{
    return json_string_value(json_object_get(shell->request, key));
}

static size_t number(const Shell *shell, const char *key)
{
    return (size_t)json_integer_value(json_object_get(shell->request, key));
}

static Properties properties(Shell *shell, const char *name)
{
    json_t *object = json_object_get(shell->request, name);
    Property *items = ARENA_ARRAY(&shell->arena, Property, json_object_size(object));
    size_t count = 0;

    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at))
        items[count++] =
            (Property){json_object_iter_key(at), json_string_value(json_object_iter_value(at))};
    return (Properties){items, count};
}

static TextList locations(Shell *shell)
{
    const json_t *array = json_object_get(shell->request, "locations");
    const char **items = ARENA_ARRAY(&shell->arena, const char *, json_array_size(array));

    for (size_t i = 0; i < json_array_size(array); i++)
        items[i] = json_string_value(json_array_get(array, i));
    return (TextList){items, json_array_size(array)};
}

static StoreUpload **upload(Shell *shell)
{
    CHECK(number(shell, "upload") < UPLOADS_MAX);
    return &shell->uploads[number(shell, "upload")];
}

static bool call_open(Shell *shell, Error *err)
{
    StoreOptions *options = ARENA_NEW(&shell->arena, StoreOptions);

    shell->patience.limit_ms = (int64_t)number(shell, "patience_ms");
    *options = (StoreOptions){
        .warehouse = text(shell, "warehouse"),
        .s3_endpoint = text(shell, "endpoint"),
        .region = text(shell, "region"),
        .properties = properties(shell, "properties"),
        .upload_bytes = number(shell, "upload_bytes"),
        .scratch_folder = text(shell, "scratch_folder"),
        .patience = &shell->patience,
    };
    return store_open(options, &shell->store, err);
}

static bool call_probe(Shell *shell, Error *err)
{
    return store_probe(shell->store, err);
}

static bool renew(void *context, Arena *arena, Properties *out, Error *err)
{
    (void)arena;
    (void)err;
    renewal_count++;
    *out = *(const Properties *)context;
    return true;
}

static bool call_grant(Shell *shell, Error *err)
{
    Properties *renewed = ARENA_NEW(&shell->arena, Properties);
    StoreGrant grant = {text(shell, "prefix"), properties(shell, "properties"), renew, renewed};

    *renewed = properties(shell, "renewed");
    return store_grant(shell->store, &grant, err);
}

static bool call_revoke(Shell *shell, Error *err)
{
    (void)err;
    store_revoke_grants(shell->store);
    return true;
}

static bool call_renewals(Shell *shell, Error *err)
{
    (void)err;
    shell->value = json_integer(renewal_count);
    return true;
}

static bool call_get(Shell *shell, Error *err)
{
    Buffer bytes = {0};
    bool ok = store_get(shell->store, text(shell, "location"), SIZE_MAX, &bytes, err);

    shell->value = json_string(buffer_text(&bytes));
    buffer_free(&bytes);
    return ok;
}

static bool call_holds(Shell *shell, Error *err)
{
    bool holds = false;
    bool ok = store_holds(shell->store, text(shell, "location"), SIZE_MAX,
                          store_digest_of(buffer_slice(&shell->bytes)), &holds, err);

    shell->value = json_boolean(holds);
    return ok;
}

static bool call_read(Shell *shell, Error *err)
{
    char *bytes = ARENA_ARRAY(&shell->arena, char, number(shell, "size") + 1);
    bool ok = store_read(shell->store, text(shell, "location"), number(shell, "offset"), bytes,
                         number(shell, "size"), err);

    shell->value = json_string(bytes);
    return ok;
}

static bool call_put(Shell *shell, Error *err)
{
    bool if_absent = json_is_true(json_object_get(shell->request, "if_absent"));

    return store_put(shell->store, text(shell, "location"), buffer_slice(&shell->bytes),
                     if_absent ? STORE_PUT_IF_ABSENT : STORE_PUT_UNIQUE, err);
}

static bool call_put_many(Shell *shell, Error *err)
{
    TextList list = locations(shell);
    StoreObject *objects = ARENA_ARRAY(&shell->arena, StoreObject, list.count);

    for (size_t i = 0; i < list.count; i++)
        objects[i] = (StoreObject){list.items[i], buffer_slice(&shell->bytes)};
    return store_put_many(shell->store, objects, list.count, err);
}

static bool call_upload_open(Shell *shell, Error *err)
{
    return store_upload_open(shell->store, text(shell, "location"), upload(shell), err);
}

static bool call_upload_write(Shell *shell, Error *err)
{
    return store_upload_write(*upload(shell), buffer_slice(&shell->bytes), err);
}

static bool call_upload_finish(Shell *shell, Error *err)
{
    StoreUpload *finished = *upload(shell);

    *upload(shell) = NULL;
    return store_upload_finish(finished, err);
}

static bool call_upload_abort(Shell *shell, Error *err)
{
    (void)err;
    store_upload_abort(*upload(shell));
    *upload(shell) = NULL;
    return true;
}

static bool call_wait(Shell *shell, Error *err)
{
    return store_await(shell->store, locations(shell), err);
}

static bool call_sync(Shell *shell, Error *err)
{
    return store_sync(shell->store, text(shell, "location"), err);
}

static bool call_delete_many(Shell *shell, Error *err)
{
    return store_delete_many(shell->store, locations(shell), err);
}

static void note_name(void *names, const char *name)
{
    CHECK(json_array_append_new(names, json_string(name)) == 0);
}

static bool call_list(Shell *shell, Error *err)
{
    NameRange range = {text(shell, "after"), text(shell, "before")};

    shell->value = json_array();
    return store_list_range(shell->store, text(shell, "location"), range, note_name, shell->value,
                            err);
}

static bool dispatch(Shell *shell, Error *err)
{
    static const struct {
        const char *name;
        Call *call;
    } calls[] = {
        {"open", call_open},
        {"probe", call_probe},
        {"grant", call_grant},
        {"revoke", call_revoke},
        {"renewals", call_renewals},
        {"get", call_get},
        {"holds", call_holds},
        {"read", call_read},
        {"put", call_put},
        {"put_many", call_put_many},
        {"upload_open", call_upload_open},
        {"upload_write", call_upload_write},
        {"upload_finish", call_upload_finish},
        {"upload_abort", call_upload_abort},
        {"wait", call_wait},
        {"sync", call_sync},
        {"delete_many", call_delete_many},
        {"list", call_list},
    };

    shell->bytes.size = 0;
    CHECK(text(shell, "file") == NULL ||
          file_read_all(text(shell, "file"), GIB, &shell->bytes, err));
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (text_equal(calls[i].name, text(shell, "call")))
            return calls[i].call(shell, err);
    UNREACHABLE();
}

static void answer(Shell *shell)
{
    static const char *const kinds[] = {
        [ERROR_FATAL] = "fatal",     [ERROR_USAGE] = "usage",         [ERROR_DECISION] = "decision",
        [ERROR_RETRY] = "retry",     [ERROR_NOT_FOUND] = "not found", [ERROR_CONFLICT] = "conflict",
        [ERROR_UNKNOWN] = "unknown", [ERROR_CANCELLED] = "cancelled", [ERROR_GAP] = "gap",
    };
    Error err;

    shell->value = NULL;
    bool ok = dispatch(shell, &err);
    json_t *reply = ok ? json_pack("{s:O?}", "value", shell->value)
                       : json_pack("{s:s, s:s, s:s}", "kind", kinds[err.kind], "message",
                                   err.message, "hint", err.hint);

    CHECK(json_dumpf(reply, stdout, JSON_COMPACT) == 0 && puts("") >= 0 && fflush(stdout) == 0);
    json_decref(shell->value);
    json_decref(reply);
}

int main(void)
{
    Shell shell = {0};
    json_t *requests = json_array();
    char *line = NULL;
    size_t capacity = 0;

    while (getline(&line, &capacity, stdin) > 0) {
        shell.request = json_loads(line, 0, NULL);
        CHECK(json_array_append_new(requests, shell.request) == 0);
        answer(&shell);
    }
    for (size_t i = 0; i < UPLOADS_MAX; i++)
        store_upload_abort(shell.uploads[i]);
    store_close(shell.store);
    buffer_free(&shell.bytes);
    arena_free(&shell.arena);
    json_decref(requests);
    free(line);
    return 0;
}
