/* A whole connection, on an empty lake. Whatever a client sends, it hears only whole messages, and
 * it gets no session without a password. */
#include "base/log.h"
#include "protocol_input.h"
#include "query/session/message.h"
#include "support/memory_peer.h"
#include "support/temporary_folder.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *folder;
static char *users_path;
static Patience patience;
static ShelfOptions lake;
static Service *service;
static Users *users;

static void clean_up(void)
{
    service_close(service);
    users_close(users);
    store_close(lake.store);
    free(users_path);
    temporary_folder_remove(folder);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const QueryConfig config = {
        .timeout_ms = 1000, .memory_bytes = 128 * MIB, .connections_max = 1};
    bool replaced;
    Error err;

    engine_serve_if_worker(*argc, *argv);
    log_configure(LOG_ERROR, LOG_FORMAT_TEXT);
    folder = temporary_folder_create();
    users_path = text_format("%s/users", folder);
    lake = (ShelfOptions){
        .patience = &patience, .system_namespace = "_walberg", .cache_folder = folder};
    CHECK(
        store_open(&(StoreOptions){.warehouse = folder, .patience = &patience}, &lake.store, &err));
    CHECK(service_open(&config, &lake, &service, &err));
    CHECK(users_add(users_path, "ann", "secret", &replaced, &err));
    CHECK(users_open(users_path, &users, &err));
    CHECK(atexit(clean_up) == 0);
    return 0;
}

static Slice with_length(Slice packet, Arena *arena)
{
    Buffer message = {0};
    size_t start = message_begin(&message, (char)packet.data[0]);
    size_t skipped = packet.data[0] == 0;

    buffer_append(&message, packet.data + 1, packet.size - 1);
    message_end(&message, start);
    Slice copy = arena_slice(arena, slice_make(message.data + skipped, message.size - skipped));
    buffer_free(&message);
    return copy;
}

static void check_report(Reader body)
{
    bool has_state = false;

    for (uint8_t code; (code = reader_u8(&body)) != 0;) {
        const char *text = reader_text(&body);

        CHECK(text_is_utf8(slice_of_text(text)));
        has_state |= code == 'C' && strlen(text) == SQLSTATE_SIZE - 1;
    }
    CHECK(has_state && !body.failed && body.left == 0);
}

static void check_heard(Reader heard)
{
    while (heard.left > 0) {
        uint8_t kind = reader_u8(&heard);
        uint32_t length = reader_u32_be(&heard);
        Slice body = reader_slice(&heard, (uint64_t)length - sizeof length);

        CHECK(!heard.failed && kind != 0 && strchr("RvSKZTDCIEN123tnsHdc", kind) != NULL);
        CHECK(kind != 'Z' || slice_is(body, "I") || slice_is(body, "T") || slice_is(body, "E"));
        if (kind == 'E' || kind == 'N')
            check_report(reader_over(body));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Reader input = reader_over(slice_make(data, size));
    uint8_t flags = reader_u8(&input);
    Arena arena = {0};
    Slice *packets = ARENA_ARRAY(&arena, Slice, size);
    Door door = {.service = service,
                 .users = flags & WITH_USERS ? users : NULL,
                 .offers_tls = flags & WITH_TLS,
                 .certificate_hash = slice_of_text("hash")};
    MemoryPeer client = {.peer = {.door = &door, .is_local = !(flags & FROM_AFAR)},
                         .packets = packets,
                         .has_place = true};

    for (; input.left > 0; (void)reader_u8(&input)) {
        const uint8_t *mark = memchr(input.next, PACKET_MARK[0], input.left);
        Slice packet = reader_slice(&input, mark ? (size_t)(mark - input.next) : input.left);

        if (packet.size > 0)
            packets[client.packet_count++] =
                flags & ADDS_LENGTHS ? with_length(packet, &arena) : packet;
    }
    memory_peer_serve(&client);
    check_heard(reader_over(buffer_slice(&client.heard)));
    CHECK(door.users == NULL || !client.has_asked_for_place);
    buffer_free(&client.heard);
    arena_free(&arena);
    return 0;
}
