#include <dirent.h>

#include "base/file.h"
#include "base/reader.h"
#include "base/scan.h"
#include "base/thread.h"
#include "row/zone/zone_parts.h"

#define USUAL_DATABASE "/usr/share/zoneinfo"
#define ZONE_FILE_SIZE_MAX (256 * KIB)

enum {
    NAME_PARTS_MAX = 4, /* a folder may link to itself, which would give endless names */
    OFFSET_RECORD_SIZE = 6,
};

/* The parts of a file that we read. */
typedef struct {
    Slice instants;
    Slice choices;
    Slice offsets;
    Slice abbreviations;
} Block;

static Mutex mutex = MUTEX_INITIALIZER;
static Arena kept;
static LIST(const ZoneHistory *) loaded;

static Block take_block(Reader *reader, uint64_t instant_size)
{
    bool is_zone = slice_is(reader_slice(reader, 4), "TZif") && reader_u8(reader) >= '2';
    Block block;

    (void)reader_slice(reader, 15);
    uint64_t flag_count = reader_u32_be(reader);
    flag_count += reader_u32_be(reader);
    uint32_t leap_count = reader_u32_be(reader);
    uint64_t change_count = reader_u32_be(reader);
    uint64_t offset_count = reader_u32_be(reader);
    uint32_t abbreviations_size = reader_u32_be(reader);

    block.instants = reader_slice(reader, change_count * instant_size);
    block.choices = reader_slice(reader, change_count);
    block.offsets = reader_slice(reader, offset_count * OFFSET_RECORD_SIZE);
    block.abbreviations = reader_slice(reader, abbreviations_size);
    (void)reader_slice(reader, flag_count);
    if (!is_zone || leap_count > 0 || offset_count == 0)
        reader_fail(reader);
    return block;
}

static bool read_offsets(const Block *block, Arena *arena, ZoneHistory *out)
{
    Reader reader = reader_over(block->offsets);
    size_t count = block->offsets.size / OFFSET_RECORD_SIZE;
    ZoneOffset *offsets = ARENA_ARRAY(arena, ZoneOffset, count);

    out->offsets = offsets;
    for (size_t i = 0; i < count; i++) {
        Reader names = reader_over(block->abbreviations);

        offsets[i].seconds = (int32_t)reader_u32_be(&reader);
        (void)reader_u8(&reader);
        (void)reader_slice(&names, reader_u8(&reader));
        Slice name = slice_of_text(reader_text(&names));

        memcpy(offsets[i].abbreviation, name.data, MIN_OF(name.size, ZONE_ABBREVIATION_SIZE - 1));
        if (names.failed || labs(offsets[i].seconds) > ZONE_OFFSET_MAX)
            return false;
    }
    return true;
}

static bool read_changes(const Block *block, Arena *arena, ZoneHistory *out)
{
    Reader reader = reader_over(block->instants);
    int64_t *instants = ARENA_ARRAY(arena, int64_t, block->choices.size);

    out->instants = instants;
    out->choices = arena_slice(arena, block->choices).data;
    out->count = block->choices.size;
    for (size_t i = 0; i < out->count; i++) {
        instants[i] = (int64_t)reader_u64_be(&reader);
        if (out->choices[i] >= block->offsets.size / OFFSET_RECORD_SIZE ||
            (i > 0 && instants[i] <= instants[i - 1]))
            return false;
    }
    return true;
}

bool zone_history_parse(Slice file, Arena *arena, ZoneHistory *out)
{
    Reader reader = reader_over(file);

    (void)take_block(&reader, sizeof(int32_t)); /* the same, for old programs */
    Block block = take_block(&reader, sizeof(int64_t));
    Slice rule = scan_trimmed(reader_slice(&reader, reader.left));

    if (reader.failed || !read_offsets(&block, arena, out) || !read_changes(&block, arena, out))
        return false;
    out->rule = (ZoneRule){.standard = out->offsets[out->count ? out->choices[out->count - 1] : 0]};
    return rule.size == 0 || zone_rule_parse(rule, &out->rule);
}

/* The path is made of what the folders hold, so no name can lead out of the database. */
static bool descend(Buffer *path, Slice part)
{
    DIR *folder = opendir(buffer_text(path));
    const struct dirent *entry = NULL;

    if (folder == NULL)
        return false;
    do
        entry = readdir(folder);
    while (entry != NULL && (entry->d_name[0] == '.' || !ascii_spells(part, entry->d_name)));
    bool is_found = entry != NULL;

    if (is_found)
        buffer_printf(path, "/%s", entry->d_name);
    closedir(folder);
    return is_found;
}

static bool is_in_part(int byte)
{
    return byte != '/';
}

static bool locate(Buffer *path, Slice name)
{
    for (unsigned i = 0; i < NAME_PARTS_MAX && descend(path, scan_while(&name, is_in_part)); i++)
        if (!scan_byte(&name, '/'))
            return true;
    return false;
}

static const ZoneHistory *load(Slice name)
{
    const char *database = getenv("TZDIR");
    Buffer path = {0};
    Buffer file = {0};
    ZoneHistory parsed;
    ZoneHistory *history = NULL;
    Error ignored;

    buffer_append_text(&path, database != NULL ? database : USUAL_DATABASE);
    size_t name_start = path.size + 1;

    if (locate(&path, name) &&
        file_read_all(buffer_text(&path), ZONE_FILE_SIZE_MAX, &file, &ignored) &&
        zone_history_parse(buffer_slice(&file), &kept, &parsed)) {
        history = ARENA_NEW(&kept, ZoneHistory);
        *history = parsed;
        history->name = arena_text(&kept, buffer_text(&path) + name_start);
        LIST_PUSH(&loaded, history);
    }
    buffer_free(&path);
    buffer_free(&file);
    return history;
}

const ZoneHistory *zone_history_find(Slice name)
{
    const ZoneHistory *history = NULL;

    mutex_lock(&mutex);
    for (size_t i = 0; history == NULL && i < loaded.count; i++)
        if (ascii_spells(name, loaded.items[i]->name))
            history = loaded.items[i];
    if (history == NULL)
        history = load(name);
    mutex_unlock(&mutex);
    return history;
}
