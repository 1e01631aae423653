#include "scene.h"

#include <errno.h>

#include "base/text.h"
#include "cmd/settings.h"

#define CONFIG_PATH "c.yaml"

static Scene current;
static Loader loader;
static Settings settings;

static const char *look_up(const char *const *entries, const char *name)
{
    for (; *entries != NULL; entries++)
        if (text_starts_with(*entries, name) && (*entries)[strlen(name)] == '=')
            return *entries + strlen(name) + 1;
    return NULL;
}

static const char *variable(const char *name)
{
    static const char *const usual[] = {"WALBERG_SOURCE=dbname=shop", "WALBERG_WAREHOUSE=lake",
                                        NULL};
    const char *value = look_up(current.variables, name);

    if (current.yaml != NULL && text_equal(name, "WALBERG_CONFIG"))
        return CONFIG_PATH;
    return value != NULL || current.bare ? value : look_up(usual, name);
}

static const char *account_home(void)
{
    return current.bare ? NULL : "/home/ann";
}

static bool read_file(const char *path, size_t size_max, Buffer *out, Error *err)
{
    const char *text = text_equal(path, CONFIG_PATH) ? current.yaml : look_up(current.files, path);

    if (text == NULL)
        return error_system(err, ENOENT, "cannot open %s", path);
    buffer_append(out, text, current.yaml_size > 0 ? current.yaml_size : strlen(text));
    assert_true(out->size <= size_max);
    return true;
}

static bool load(Scene scene, Error *err)
{
    static const Host host = {variable, account_home, read_file};
    char *argv[SCENE_ITEMS_MAX + 2] = {"walberg", "sync"};
    int argc = 2;
    Arguments arguments;

    current = scene;
    arena_free(&loader.arena);
    loader = (Loader){.host = &host};
    for (const char **flag = scene.flags; *flag != NULL; flag++)
        argv[argc++] = arena_text(&loader.arena, *flag);
    arguments_read(&loader.arena, argc, argv, &arguments);
    bool ok = settings_load(&loader, command_find("sync"), &arguments.given, &settings, err);

    if (arguments.failed)
        *err = arguments.failure;
    return ok && !arguments.failed;
}

const Settings *scene_load(Scene scene)
{
    Error err;

    if (!load(scene, &err))
        fail_msg("refused: %s", err.message);
    return &settings;
}

const char *scene_refusal(Scene scene)
{
    Error err = {0};

    assert_false(load(scene, &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    assert_string_not_equal(err.hint, "");
    return arena_printf(&loader.arena, "%s | %s", err.message, err.hint);
}

const Settings *scene_settings(void)
{
    return &settings;
}

const char *scene_join(TextList list)
{
    const char *joined = "";

    for (size_t at = 0; at < list.count; at++)
        joined = arena_printf(&loader.arena, "%s%s%s", joined, at == 0 ? "" : "|", list.items[at]);
    return joined;
}

void assert_holds(const char *text, const char *part)
{
    if (strstr(text, part) == NULL)
        fail_msg("<%s> does not hold <%s>", text, part);
}
