/* A batch is stored as its buffers, each behind a header with a checksum. Each checksum is seeded
 * with the one before, so the last stands for the whole file. */
#include "pipeline/park.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"

/* The number is the version of the layout, which includes that of a ChangeBatch's buffers. */
#define NAME_FORMAT "%016" PRIx64 ".park2"

enum {
    CREATE_TRIES_MAX = 64 /* someone may delete the folder as we make it */
};

typedef struct {
    uint64_t size;
    uint64_t checksum;
} Header;

/* Writing and reading walk a batch in the same way. */
typedef bool Transfer(Park *park, Buffer *buffer, Error *err);

static uint64_t checksum_after(uint64_t previous, const Park *park, const Buffer *buffer)
{
    return XXH3_64bits_withSeed(buffer->data, buffer->size, previous ^ park->token);
}

static bool write_buffer(Park *park, Buffer *buffer, Error *err)
{
    Header header = {buffer->size, checksum_after(park->written_checksum, park, buffer)};

    park->written_bytes += sizeof header + buffer->size;
    park->written_checksum = header.checksum;
    return file_write(park->descriptor, park->folder, slice_make(&header, sizeof header), err) &&
           file_write(park->descriptor, park->folder, buffer_slice(buffer), err);
}

static bool report_damage(const Park *park, Error *err)
{
    error_set(err, ERROR_FATAL, "changes that were set aside in %s came back damaged",
              park->folder);
    return error_hint(err, "check that disk, or choose another --cache-dir; nothing was lost");
}

static bool read_buffer(Park *park, Buffer *buffer, Error *err)
{
    uint64_t start = park->read_bytes;
    uint64_t left = park->written_bytes - start;
    Header header;

    if (left < sizeof header)
        return report_damage(park, err);
    if (!file_read_at(park->descriptor, park->folder, start, &header, sizeof header, err))
        return false;
    if (header.size > MIN_OF(left - sizeof header, COLUMN_BYTES_MAX))
        return report_damage(park, err);
    park->read_bytes += sizeof header + header.size;
    if (!file_read_at(park->descriptor, park->folder, start + sizeof header,
                      buffer_extend(buffer, header.size), header.size, err))
        return false;
    park->read_checksum = checksum_after(park->read_checksum, park, buffer);
    return (park->read_checksum == header.checksum &&
            (park_has_more(park) || park->read_checksum == park->written_checksum)) ||
           report_damage(park, err);
}

static bool transfer_column(Park *park, Transfer *transfer, Column *column, Error *err)
{
    bool ok = transfer(park, &column->states, err) && transfer(park, &column->values, err) &&
              transfer(park, &column->ends, err) &&
              (column->elements == NULL || transfer_column(park, transfer, column->elements, err));

    for (size_t i = 0; ok && i < column->member_count; i++)
        ok = transfer_column(park, transfer, &column->members[i], err);
    return ok;
}

static bool transfer_changes(Park *park, Transfer *transfer, ChangeBatch *changes, Error *err)
{
    for (size_t i = 0; i < changes->rows.column_count; i++)
        if (!transfer_column(park, transfer, &changes->rows.columns[i], err))
            return false;
    return transfer(park, &changes->kinds, err) && transfer(park, &changes->mark_starts, err) &&
           transfer(park, &changes->commits, err) &&
           transfer_column(park, transfer, &changes->marks, err);
}

void park_name(Park *park)
{
    CHECK(park->folder == NULL);
    park->token = random_u64() | 1;
}

static bool open_named(Park *park, const char *folder, int flags, Error *err)
{
    char *path = text_format("%s/" NAME_FORMAT, folder, park->token);

    park->descriptor = open(path, O_RDWR | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
    bool ok = park->descriptor >= 0 || error_system(err, errno, "cannot open %s", path);

    free(path);
    return ok;
}

static bool create_file(Park *park, const char *folder, Error *err)
{
    if (park->token == 0)
        return file_open_scratch(folder, &park->descriptor, err);
    for (unsigned tries = 1;; tries++) {
        if (file_make_folders(folder, S_IRWXU, err) &&
            open_named(park, folder, O_CREAT | O_TRUNC, err))
            return true;
        if (err->kind != ERROR_NOT_FOUND || tries == CREATE_TRIES_MAX)
            return false;
    }
}

bool park_append(Park *park, const char *folder, const ChangeBatch *changes, Error *err)
{
    ChangeBatch view = *changes;

    if (park->folder == NULL && !create_file(park, folder, err))
        return false;
    park->folder = folder;
    return transfer_changes(park, write_buffer, &view, err);
}

static bool verify(Park park, Error *err)
{
    Buffer buffer = {0};
    bool ok = true;

    while (ok && park_has_more(&park)) {
        buffer.size = 0;
        ok = read_buffer(&park, &buffer, err);
    }
    buffer_free(&buffer);
    return ok;
}

/* What came after the ticket was never acknowledged, so the source sends it again. */
static bool cut_off_rest(const Park *park, Error *err)
{
    off_t end = (off_t)park->written_bytes;

    return (ftruncate(park->descriptor, end) == 0 && lseek(park->descriptor, end, SEEK_SET) >= 0) ||
           error_system(err, errno, "cannot shorten a file in %s", park->folder);
}

bool park_resume(Park *park, const char *folder, ParkTicket ticket, Error *err)
{
    CHECK(park->folder == NULL && ticket.token != 0);
    *park = (Park){.token = ticket.token};
    if (ticket.bytes == 0)
        return true;
    if (open_named(park, folder, 0, err)) {
        park->folder = folder;
        park->written_bytes = ticket.bytes;
        park->written_checksum = ticket.checksum;
        if (verify(*park, err) && cut_off_rest(park, err))
            return true;
    }
    park_close(park);
    return false;
}

static void recount(Column *column)
{
    column->count = column->states.size;
    for (size_t row = 0; row < column->count; row++)
        column->absent_count += column_state(column, row) != VALUE_PRESENT;
    if (column->elements != NULL)
        recount(column->elements);
    for (size_t i = 0; i < column->member_count; i++)
        recount(&column->members[i]);
}

bool park_read(Park *park, ChangeBatch *out, Error *err)
{
    if (!transfer_changes(park, read_buffer, out, err))
        return false;
    for (size_t i = 0; i < out->rows.column_count; i++)
        recount(&out->rows.columns[i]);
    recount(&out->marks);
    out->rows.count = out->kinds.size;
    return true;
}

void park_close(Park *park)
{
    if (park->folder != NULL)
        close(park->descriptor);
    *park = (Park){0};
}

static bool is_among(const char *name, const uint64_t *tokens, size_t count)
{
    bool is_found = false;

    for (size_t i = 0; !is_found && i < count; i++) {
        char *kept = text_format(NAME_FORMAT, tokens[i]);

        is_found = text_equal(name, kept);
        free(kept);
    }
    return is_found;
}

void park_remove_others(const char *folder, const uint64_t *kept, size_t count)
{
    DIR *listing = opendir(folder);
    const struct dirent *entry;

    if (listing == NULL)
        return;
    while ((entry = readdir(listing)) != NULL)
        if (text_matches("*.park*", entry->d_name) && !is_among(entry->d_name, kept, count))
            (void)unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}
