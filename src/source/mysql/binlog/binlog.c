#include "source/mysql/binlog/binlog.h"

#include "source/mysql/binlog/decoder.h"
#include "source/mysql/binlog/dump.h"
#include "source/mysql/binlog/files.h"
#include "source/mysql/binlog/lookback.h"

#define EVENT_BYTES_MAX GIB /* as the server has it */
#define HELD_BYTES_MAX (4 * MIB)

struct Binlog {
    const MyServer *server;
    BinlogDump dump;
    BinlogDecoder *decoder;
    bool has_looked_in_vain;
};

/* A dump begins with the name of a file and its format, unless the server refuses it. */
static bool read_start(Binlog *binlog, const Flag *cancel, Error *err)
{
    while (binlog_place(binlog).file == NULL) {
        BinlogItem item;
        Slice event;

        if (!binlog_dump_wait(&binlog->dump, cancel, &event, err) ||
            !binlog_decoder_take(binlog->decoder, event, &item, err))
            return false;
    }
    return true;
}

static bool start(Binlog *binlog, MyPositionKind counting, const MyPosition *from,
                  const Flag *cancel, Error *err)
{
    const MyServer *server = binlog->server;
    BinlogDecoderOptions options = {
        .is_mariadb = server->flavor == MY_FLAVOR_MARIADB,
        .counting = counting,
        .event_bytes_max = EVENT_BYTES_MAX,
        .held_bytes_max = HELD_BYTES_MAX,
        .cache_folder = server->options->cache_folder,
    };

    binlog->decoder = binlog_decoder_create(&options, from);
    return binlog_dump_open(&binlog->dump, server, counting, from, cancel, err) &&
           read_start(binlog, cancel, err);
}

bool binlog_open(const MyServer *server, const MyPosition *from, const Flag *cancel, Binlog **out,
                 Error *err)
{
    Binlog *binlog = NEW(Binlog);

    binlog->server = server;
    if (!start(binlog, server->counting, from, cancel, err)) {
        binlog_close(binlog);
        return false;
    }
    my_set_cancel(binlog->dump.connection, NULL);
    *out = binlog;
    return true;
}

void binlog_close(Binlog *binlog)
{
    if (binlog == NULL)
        return;
    binlog_dump_close(&binlog->dump);
    binlog_decoder_free(binlog->decoder);
    free(binlog);
}

/* Reads the rest of the file once more, and returns whether that has a damaged event too. */
static bool is_damaged_on_server(const MyServer *server, BinlogPlace place)
{
    const Flag *cancel = server->options->cancel;
    MyPosition from = {0};
    BinlogDump dump = {0};
    BinlogFiles files = {0};
    BinlogEvent event = {0};
    Slice bytes;
    Error err;
    bool is_damaged = false;
    bool ok = my_position_set_file(&from, slice_of_text(place.file), place.offset) &&
              binlog_dump_open(&dump, server, MY_POSITION_OFFSET, &from, cancel, &err);

    while (ok && binlog_dump_wait(&dump, cancel, &bytes, &err)) {
        is_damaged = !binlog_files_take(&files, bytes, &event, &err);
        ok = !is_damaged && event.type != BINLOG_EVENT_HEARTBEAT &&
             (!files.is_described || strcmp(files.cursor.file, from.file) == 0);
    }
    binlog_dump_close(&dump);
    return is_damaged;
}

/* The server does not verify what it sends. Trying again cannot help if its file is at fault. */
static bool blame(const Binlog *binlog, Error *err)
{
    if (err->kind != ERROR_RETRY || !is_damaged_on_server(binlog->server, binlog_place(binlog)))
        return false;
    err->kind = ERROR_GAP;
    error_format_context(err, "the server's file is damaged");
    return error_hint(err, CURE_LOG_GAP);
}

/* A search that fails has read all that it may, so no other is made. */
static bool look_back(Binlog *binlog, BinlogItem *item, Error *err)
{
    bool is_found = false;

    if (!binlog->has_looked_in_vain &&
        !binlog_look_back(binlog->server, binlog->decoder, &is_found, err))
        return false;
    binlog->has_looked_in_vain = !is_found;
    if (is_found)
        item->kind = BINLOG_PASSED;
    return true;
}

bool binlog_next(Binlog *binlog, int64_t timeout_ms, const Flag *wake, BinlogItem *out, Error *err)
{
    Slice event;

    if (binlog_decoder_has_more(binlog->decoder))
        return binlog_decoder_go_on(binlog->decoder, out, err);
    if (!binlog_dump_read(&binlog->dump, timeout_ms, wake, &event, err))
        return false;
    if (event.data == NULL) {
        *out = (BinlogItem){.kind = BINLOG_IDLE};
        return true;
    }
    if (!binlog_decoder_take(binlog->decoder, event, out, err))
        return blame(binlog, err);
    return LIKELY(out->kind != BINLOG_UNSEEN) || look_back(binlog, out, err);
}

const MyPosition *binlog_position(const Binlog *binlog)
{
    return binlog_decoder_position(binlog->decoder);
}

BinlogPlace binlog_place(const Binlog *binlog)
{
    return binlog_decoder_place(binlog->decoder);
}

const BinlogTransaction *binlog_transaction(const Binlog *binlog)
{
    return binlog_decoder_transaction(binlog->decoder);
}

bool binlog_read_creation(const MyServer *server, const char *file, const Flag *cancel,
                          uint32_t *out, Error *err)
{
    Binlog binlog = {.server = server};
    MyPosition from = {0};

    if (!my_position_set_file(&from, slice_of_text(file), BINLOG_FIRST_OFFSET))
        return error_set(err, ERROR_NOT_FOUND, "no file of a binlog can have the name %s", file);
    bool ok = start(&binlog, MY_POSITION_OFFSET, &from, cancel, err);

    if (ok)
        *out = binlog_place(&binlog).created;
    else if (binlog.dump.lacks_file)
        err->kind = ERROR_NOT_FOUND;
    binlog_dump_close(&binlog.dump);
    binlog_decoder_free(binlog.decoder);
    return ok;
}
