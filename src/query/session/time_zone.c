/* Reads the setting TimeZone as Postgres does: as hours east, as a zone's name in any case, or as a
 * POSIX rule, which counts west. The value for TZ is always written anew, from a file that was
 * found by listing or from numbers, since the C library would open any path that TZ holds. */
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "query/session/setting_rules.h"

#define ZONE_MAGIC "TZif"
#define USUAL_CHANGES ",M3.2.0,M11.1.0"

enum {
    ZONE_TEXT_MAX = 255,
    OFFSET_HOURS_MAX = 24, /* the C library's limit; Postgres takes a week */
    CHANGE_HOURS_MAX = 167,
    HOUR_SECONDS = 3600,
};

static void print_clock(Buffer *out, int64_t seconds, const char *separator)
{
    int magnitude = (int)llabs(seconds);

    buffer_printf(out, "%c%02d", seconds < 0 ? '-' : '+', magnitude / HOUR_SECONDS);
    if (magnitude % HOUR_SECONDS != 0)
        buffer_printf(out, "%s%02d", separator, magnitude / 60 % 60);
    if (magnitude % 60 != 0)
        buffer_printf(out, "%s%02d", separator, magnitude % 60);
}

const char *time_zone_of_offset(int64_t east_seconds, Arena *arena)
{
    Buffer clock = {0};

    print_clock(&clock, east_seconds, ":");
    const char *east = buffer_text(&clock);
    const char *name = arena_printf(arena, "<%s>%c%s", east, *east == '-' ? '+' : '-', east + 1);
    buffer_free(&clock);
    return name;
}

/* Appends the entry of the folder `path` that has this name in any case. */
static bool descend(Buffer *path, const char *name)
{
    DIR *folder = opendir(buffer_text(path));
    const struct dirent *entry = NULL;

    if (folder == NULL)
        return false;
    do
        entry = readdir(folder);
    while (entry != NULL && (entry->d_name[0] == '.' || strcasecmp(entry->d_name, name) != 0));
    if (entry != NULL)
        buffer_printf(path, "/%s", entry->d_name);
    closedir(folder);
    return entry != NULL;
}

static bool is_zone_file(const char *path)
{
    char magic[sizeof ZONE_MAGIC] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return false;
    bool is_zone = read(descriptor, magic, sizeof magic - 1) > 0 && text_equal(magic, ZONE_MAGIC);
    close(descriptor);
    return is_zone;
}

/* The zones under right/ count leap seconds, which Postgres refuses too. */
static const char *find_zone(const char *text, Arena *arena)
{
    const char *root = getenv("TZDIR");
    char *rest = arena_text(arena, text);
    const char *name = NULL;
    Buffer path = {0};
    bool is_found = strncasecmp(text, "right/", strlen("right/")) != 0;

    if (strcasecmp(text, "UTC") == 0)
        return "UTC";
    buffer_append_text(&path, root != NULL && *root != '\0' ? root : "/usr/share/zoneinfo");
    size_t root_size = path.size;
    while (is_found && rest != NULL)
        is_found = descend(&path, strsep(&rest, "/"));
    if (is_found && is_zone_file(buffer_text(&path)))
        name = arena_text(arena, buffer_text(&path) + root_size + 1);
    buffer_free(&path);
    return name;
}

static bool take(const char **at, char wanted)
{
    bool is_there = **at == wanted;

    *at += is_there;
    return is_there;
}

static bool read_number(const char **at, int least, int most, int *out)
{
    const char *start = *at;

    for (*out = 0; isdigit((unsigned char)**at) && *out <= most; ++*at)
        *out = *out * 10 + (**at - '0');
    return *at != start && *out >= least && *out <= most;
}

static bool read_clock(const char **at, int hours_max, int *out)
{
    int sign = take(at, '-') ? -1 : 1;
    int hours;
    int minutes = 0;
    int seconds = 0;

    if (sign > 0)
        (void)take(at, '+');
    if (!read_number(at, 0, hours_max, &hours) ||
        (take(at, ':') && (!read_number(at, 0, 59, &minutes) ||
                           (take(at, ':') && !read_number(at, 0, 59, &seconds)))))
        return false;
    *out = sign * (hours * HOUR_SECONDS + minutes * 60 + seconds);
    return true;
}

static bool read_label(const char **at, Slice *out)
{
    bool is_quoted = take(at, '<');

    *out = slice_make(*at, strcspn(*at, is_quoted ? ">" : "0123456789,+-"));
    *at += out->size;
    return !is_quoted || take(at, '>');
}

/* The C library takes fewer labels than Postgres. The offset stands in for the others. */
static void print_part(Buffer *out, Slice label, int west_seconds)
{
    bool is_plain = label.size >= 3;

    for (size_t i = 0; i < label.size; i++)
        is_plain &= isalnum(label.data[i]) || label.data[i] == '+' || label.data[i] == '-';
    buffer_append_byte(out, '<');
    if (is_plain)
        buffer_append_slice(out, label);
    else
        print_clock(out, -west_seconds, "");
    buffer_append_byte(out, '>');
    print_clock(out, west_seconds, ":");
}

static bool read_change(const char **at)
{
    int number;

    if (!take(at, ','))
        return false;
    bool has_day = take(at, 'M') ? read_number(at, 1, 12, &number) && take(at, '.') &&
                                       read_number(at, 1, 5, &number) && take(at, '.') &&
                                       read_number(at, 0, 6, &number)
                                 : read_number(at, take(at, 'J'), 365, &number);
    return has_day && (!take(at, '/') || read_clock(at, CHANGE_HOURS_MAX, &number));
}

static bool read_summer(const char *at, int winter_seconds, Buffer *out)
{
    int west_seconds = winter_seconds - HOUR_SECONDS;
    Slice label;

    if (!read_label(&at, &label) || label.size == 0 ||
        (*at != '\0' && *at != ',' && !read_clock(&at, OFFSET_HOURS_MAX, &west_seconds)))
        return false;
    print_part(out, label, west_seconds);
    at = *at != '\0' ? at : USUAL_CHANGES;
    buffer_append_text(out, at);
    bool has_start = read_change(&at);
    return has_start && read_change(&at) && *at == '\0';
}

static bool read_rule(const char *at, Buffer *out)
{
    int west_seconds;
    Slice label;

    if (!read_label(&at, &label) || !read_clock(&at, OFFSET_HOURS_MAX, &west_seconds) ||
        west_seconds % 60 != 0)
        return false;
    print_part(out, label, west_seconds);
    return *at == '\0' || read_summer(at, west_seconds, out);
}

bool check_time_zone(Proposal *proposal, SqlError *err)
{
    const char *text = proposal->value.text;
    char *end;
    double hours = strtod(text, &end);

    if (strlen(text) > ZONE_TEXT_MAX)
        return proposal_invalid(proposal, err);
    if (end != text && *end == '\0' && fabs(hours) <= CHANGE_HOURS_MAX)
        text = time_zone_of_offset((int64_t)(hours * HOUR_SECONDS), proposal->arena);
    const char *name = find_zone(text, proposal->arena);
    if (name != NULL) {
        proposal->value = (SettingValue){.text = name, .detail = name};
        return true;
    }
    char *rule = arena_text(proposal->arena, text);
    Buffer variable = {0};

    for (char *at = rule; *at != '\0'; at++)
        *at = (char)toupper((unsigned char)*at);
    bool ok = read_rule(rule, &variable);
    if (ok)
        proposal->value = (SettingValue){
            .text = rule, .detail = arena_text(proposal->arena, buffer_text(&variable))};
    buffer_free(&variable);
    return ok || proposal_invalid(proposal, err);
}
