/* The input is the YAML file. Every reference yields a secret, which no error may show. */
#include "base/text.h"
#include "cmd/settings.h"

#define CONFIG_PATH "walberg.yaml"

/* Not UTF-8, so that the input cannot spell it: libyaml passes only UTF-8 on. */
#define SECRET "s\xFF@/"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Slice input;
static bool config_was_read;

static const char *variable(const char *name)
{
    if (text_equal(name, "WALBERG_CONFIG"))
        return CONFIG_PATH;
    return text_starts_with(name, "WALBERG_") || text_equal(name, "HOME") ? NULL : SECRET;
}

static const char *account_home(void)
{
    return "/home/ann";
}

static bool read_file(const char *path, size_t size_max, Buffer *out, Error *err)
{
    Slice bytes = config_was_read ? slice_of_text("a.b\n") : input;

    config_was_read = true;
    if (bytes.size > size_max)
        return error_set(err, ERROR_FATAL, "%s is too large", path);
    buffer_append_slice(out, bytes);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Host host = {variable, account_home, read_file};
    Loader loader = {.host = &host};
    Given no_flags = {0};
    Settings settings;
    Error err;

    input = slice_make(data, size);
    config_was_read = false;
    if (settings_load(&loader, command_find("sync"), &no_flags, &settings, &err)) {
        CHECK(settings.pipeline.source[0] != '\0' && settings.warehouse[0] != '\0');
        CHECK(settings.pipeline.memory_bytes >= 16 * MIB && settings.pipeline.jobs > 0);
    } else {
        CHECK(err.kind == ERROR_USAGE && err.hint[0] != '\0');
        CHECK(strstr(err.message, SECRET) == NULL && strstr(err.hint, SECRET) == NULL);
    }
    arena_free(&loader.arena);
    return 0;
}
