/* The input is the text of --source. It is also tried as the password in one, and as what the lake
 * and the server say of a history. */
#include "base/text.h"
#include "net/url.h"
#include "source/mysql/continuity.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_as_address(const char *text, Arena *arena)
{
    MyAddress address;
    Error err;

    if (!my_address_parse(text, arena, &address, &err)) {
        CHECK(err.kind == ERROR_USAGE);
        return;
    }
    CHECK(address.host_count > 0 && address.user[0] != '\0');
    CHECK(address.ca_file == NULL || address.tls_mode >= MY_TLS_VERIFY_CA);
    for (size_t i = 0; i < address.host_count; i++)
        CHECK(my_address_place(&address, i, arena)[0] != '\0');
}

/* Escaped or not, no part of it may end up in another field. */
static void try_as_password(const char *written, const char *meant, Arena *arena)
{
    MyAddress address;
    Error err;

    if (!my_address_parse(arena_printf(arena, "mysql://app:%s@db/shop", written), arena, &address,
                          &err)) {
        CHECK(meant == NULL || strstr(err.message, "longer than") != NULL);
        return;
    }
    CHECK(text_equal(address.user, "app") && text_equal(address.hosts[0].host, "db") &&
          text_equal(address.database, "shop"));
    CHECK(meant == NULL || text_equal(address.password, meant));
}

static void try_as_history(const char *text)
{
    MyServer server = {.identity = "mariadb:1", .writers = text};
    MyPosition place = {0};
    uint64_t created;

    CHECK(my_position_parse(&server.reached, "0-1-57"));
    (void)my_continues(&server, "mariadb:2", text);
    (void)my_continues(&server, "mariadb:2", NULL);
    CHECK(!my_evidence_parse(&server, text, &created, &place) || place.file[0] != '\0');
    my_position_free(&place);
    my_position_free(&server.reached);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const char *text = arena_slice_text(&arena, slice_make(data, size));

    try_as_address(text, &arena);
    try_as_password(text, NULL, &arena);
    try_as_password(url_encode(text, &arena), text, &arena);
    try_as_history(text);
    arena_free(&arena);
    return 0;
}
