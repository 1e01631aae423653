/* walberg with a store that fails, stalls or traces as these variables say:
 *
 *   STORE_FAULT=MODE:N      fail, lost, full or kill at call N; see support/faulty_store.h
 *   STORE_STALL_FILE=PATH   calls block while PATH exists, and create PATH.reached when they do
 *   STORE_STALL_MATCH=TEXT  only those whose location holds TEXT
 *   STORE_TRACE=PATH        appends a line "N CALL LOCATION" for each call
 */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "cmd/cli.h"
#include "query/engine/engine.h"
#include "support/faulty_store.h"

enum {
    STALL_POLL_MS = 10
};

static const struct {
    const char *prefix;
    FaultMode mode;
} modes[] = {
    {"fail:", FAULT_FAIL}, {"lost:", FAULT_LOST}, {"full:", FAULT_FULL}, {"kill:", FAULT_KILL}};

/* NULL if it is unset or empty. */
static const char *setting(const char *name)
{
    const char *value = getenv(name);

    return value != NULL && *value != '\0' ? value : NULL;
}

/* One write, so that the lines of several threads do not mix. */
static void append_to_file(const char *path, const char *text)
{
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    Error err;

    CHECK(descriptor >= 0);
    CHECK(file_write(descriptor, path, slice_of_text(text), &err));
    close(descriptor);
}

static void trace(const StoreCall *call)
{
    const char *path = setting("STORE_TRACE");

    if (path == NULL)
        return;
    char *line = text_format("%" PRIu64 " %s %s\n", call->number, call->name, call->location);

    append_to_file(path, line);
    free(line);
}

static void stall(const StoreCall *call)
{
    const char *path = setting("STORE_STALL_FILE");
    const char *match = setting("STORE_STALL_MATCH");

    if (path == NULL || (match != NULL && strstr(call->location, match) == NULL) ||
        access(path, F_OK) != 0)
        return;
    char *reached = text_format("%s.reached", path);

    append_to_file(reached, "");
    free(reached);
    while (access(path, F_OK) == 0)
        clock_sleep_ms(STALL_POLL_MS);
}

static void before_call(void *context, const StoreCall *call)
{
    (void)context;
    trace(call);
    stall(call);
}

static bool parse_fault(const char *text, FaultMode *mode, int64_t *number, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        *mode = modes[i].mode;
        if (text_starts_with(text, modes[i].prefix) &&
            text_to_int64(text + strlen(modes[i].prefix), number) && *number > 0)
            return true;
    }
    return error_set(err, ERROR_USAGE, "STORE_FAULT is not fail:N, lost:N, full:N or kill:N");
}

static bool open_faulty_store(const StoreOptions *options, Store **out, Error *err)
{
    const char *fault = setting("STORE_FAULT");
    FaultMode mode = FAULT_NONE;
    int64_t number = 0;
    Store *inner;

    if ((fault != NULL && !parse_fault(fault, &mode, &number, err)) ||
        !store_open(options, &inner, err))
        return false;
    FaultyStore *faulty = faulty_store_wrap(inner);

    faulty_store_arm(faulty, mode, (uint64_t)number);
    faulty->before_call = before_call;
    *out = &faulty->store;
    return true;
}

int main(int argc, char **argv)
{
    engine_serve_if_worker(argc, argv);
    return cli_main(argc, argv, open_faulty_store);
}
