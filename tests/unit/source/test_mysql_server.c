#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/thread.h"
#include "source/mysql/continuity.h"
#include "source/mysql/wire.h"
#include "support/assertions.h"

#define SECRET "sesame"
#define UUID_A "3e11fa47-71ca-11e1-9e33-c80aa9429562"
#define UUID_B "4e11fa47-71ca-11e1-9e33-c80aa9429562"

#define SEND(peer, bytes) \
    assert_int_equal(write((peer)->far, bytes, sizeof(bytes) - 1), sizeof(bytes) - 1)

static MyAddress parse(const char *text, Arena *arena)
{
    MyAddress address;
    Error err;

    ASSERT_SUCCEEDS(my_address_parse(text, arena, &address, &err));
    return address;
}

static void an_address_is_read(void **state)
{
    Arena arena = {0};
    MyAddress address = parse("mysql://a%3Ab:p@s:s%2F#@db,[::1]:7/sh%C3%B6p", &arena);

    (void)state;
    assert_string_equal(address.user, "a:b");
    assert_string_equal(address.password, "p@s:s/#");
    assert_string_equal(address.database, "shöp");
    assert_int_equal(address.host_count, 2);
    assert_string_equal(my_address_place(&address, 0, &arena), "db:3306");
    assert_string_equal(my_address_place(&address, 1, &arena), "[::1]:7");
    assert_int_equal(address.tls_mode, MY_TLS_PREFERRED);

    address = parse("mariadb://app@/?socket=/run/my%20sql&connect-timeout=3", &arena);
    assert_null(address.password);
    assert_null(address.database);
    assert_string_equal(address.socket, "/run/my sql");
    assert_int_equal(address.connect_timeout_ms, 3000);

    assert_int_equal(parse("mysql://u@h?ssl-mode=REQUIRED", &arena).tls_mode, MY_TLS_REQUIRED);
    assert_int_equal(parse("mysql://u@h?ssl-ca=/a", &arena).tls_mode, MY_TLS_VERIFY_CA);
    assert_int_equal(parse("mysql://u@h?ssl-cert=a&ssl-key=b", &arena).tls_mode, MY_TLS_REQUIRED);
    arena_free(&arena);
}

static void a_bad_address_is_refused_without_its_password(void **state)
{
    static const char *const cases[][2] = {
        {"app:" SECRET, "no user"},
        {":" SECRET "@db", "no user"},
        {"app:x/" SECRET "@db", "an @ after"},
        {"app:x@y?" SECRET "@db", "an @ after"},
        {"app:" SECRET "%@db", "no escape"},
        {"app:" SECRET "%0@db", "no escape"},
        {"app:" SECRET "%00@db", "no escape"},
        {"app@", "a host is missing"},
        {"app@db,", "a host is missing"},
        {"app@db;password=" SECRET, "a host is missing"},
        {"app@db:" SECRET, "a port"},
        {"app@db:65536", "a port"},
        {"app@[::1", "IPv6"},
        {"app@[db]:1", "IPv6"},
        {"app@db/a/b", "after the database"},
        {"app@db/%FF", "UTF-8"},
        {"app@db?password=" SECRET, "unknown parameter"},
        {"app@db?sslmode=required", "unknown parameter"},
        {"app@db?ssl-mode=" SECRET, "ssl-mode must be"},
        {"app@db?ssl-mode", "no value"},
        {"app@db?ssl-mode=required&ssl-mode=disabled", "twice"},
        {"app@db?ssl-mode=verify_ca", "needs ssl-ca"},
        {"app@db?ssl-mode=required&ssl-ca=a", "ssl-ca needs ssl-mode=verify_ca"},
        {"app@db?ssl-mode=preferred&ssl-cert=a&ssl-key=b", "ssl-cert needs ssl-mode=required"},
        {"app@db?ssl-key=a", "need each other"},
        {"app@db?connect-timeout=0", "connect-timeout"},
        {"app@db?socket=/a", "both a socket and a host"},
    };
    Arena arena = {0};
    MyAddress address;
    Error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_printf(&arena, "mysql://%s", cases[i][0]);

        ASSERT_FAILS(my_address_parse(text, &arena, &address, &err), ERROR_USAGE, cases[i][1]);
        assert_null(strstr(err.message, SECRET));
        assert_null(strstr(err.hint, SECRET));
    }
    arena_free(&arena);
}

/* A connection, and the server's end of it. */
typedef struct {
    MyConnection *connection;
    int near;
    int far;
    Buffer frames;
} Peer;

static int connect_peer(void **state)
{
    Peer *peer = NEW(Peer);
    int ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(fcntl(ends[0], F_SETFL, O_NONBLOCK), 0);
    *peer = (Peer){my_connection_over(ends[0]), ends[0], .far = ends[1]};
    *state = peer;
    return 0;
}

static int close_peer(void **state)
{
    Peer *peer = *state;

    my_close(peer->connection);
    close(peer->near);
    close(peer->far);
    buffer_free(&peer->frames);
    free(peer);
    return 0;
}

static Slice next_packet(const Peer *peer, int64_t timeout_ms, const Flag *wake)
{
    Slice packet;
    Error err;

    ASSERT_SUCCEEDS(my_read_packet(peer->connection, timeout_ms, wake, &packet, &err));
    return packet;
}

static void assert_read_fails(const Peer *peer, ErrorKind kind, const char *words)
{
    Error err;

    ASSERT_FAILS(my_read_packet(peer->connection, MY_WAIT_FOREVER, NULL, &(Slice){0}, &err), kind,
                 words);
}

static void *send_frames(void *argument)
{
    const Peer *peer = argument;

    CHECK(write(peer->far, peer->frames.data, peer->frames.size) == (ssize_t)peer->frames.size);
    return NULL;
}

static void packets_of_any_size_come_whole(void **state)
{
    static const size_t sizes[] = {
        1, MY_FRAME_SIZE_MAX - 1, MY_FRAME_SIZE_MAX, 7, 2 * MY_FRAME_SIZE_MAX + 9, 300000, 5};
    Peer *peer = *state;
    Buffer pattern = {0};
    uint8_t sequence = 0;

    for (buffer_append_text(&pattern, "a prime: 11"); pattern.size < sizes[4]; pattern.size *= 2) {
        uint8_t *room = buffer_reserve(&pattern, pattern.size);

        memcpy(room, pattern.data, pattern.size);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (size_t at = 0; at <= sizes[i]; at += MY_FRAME_SIZE_MAX) {
            size_t size = MIN_OF(sizes[i] - at, MY_FRAME_SIZE_MAX);
            uint32_t header = (uint32_t)size | (uint32_t)sequence++ << 24;

            buffer_append(&peer->frames, &header, sizeof header);
            buffer_append(&peer->frames, pattern.data + at, size);
        }
    }
    Thread sender = thread_start("sender", send_frames, peer);

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_true(slice_equal(next_packet(peer, MY_WAIT_FOREVER, NULL),
                                slice_make(pattern.data, sizes[i])));
    thread_join(sender);
    buffer_free(&pattern);
}

static void a_wait_ends_and_loses_nothing(void **state)
{
    Peer *peer = *state;
    Flag flag;
    Error err;

    assert_true(flag_init(&flag, &err));
    flag_raise(&flag);
    assert_null(next_packet(peer, 5, NULL).data);
    assert_null(next_packet(peer, MY_WAIT_FOREVER, &flag).data);
    SEND(peer, "\1\0\0\0x\1\0\0\1y\2\0\0\2z");
    assert_true(slice_is(next_packet(peer, 0, &flag), "x"));
    assert_true(slice_is(next_packet(peer, MY_WAIT_FOREVER, NULL), "y"));
    assert_null(next_packet(peer, 0, NULL).data);
    SEND(peer, "z");
    assert_true(slice_is(next_packet(peer, 0, NULL), "zz"));
    my_set_cancel(peer->connection, &flag);
    assert_read_fails(peer, ERROR_CANCELLED, "cancelled");
    flag_destroy(&flag);
}

static void only_an_error_may_come_out_of_order(void **state)
{
    Peer *peer = *state;

    SEND(peer, "\15\0\0\11\377\277\17#HY000idle\1\0\0\11x");
    assert_read_fails(peer, ERROR_RETRY, "idle (error 4031)");
    assert_int_equal(my_error_code(peer->connection), 4031);
    assert_read_fails(peer, ERROR_RETRY, "out of order");
}

static void no_local_file_is_sent(void **state)
{
    Peer *peer = *state;
    char heard[64];
    Error err;

    SEND(peer, "\5\0\0\1\373rows");
    assert_false(my_execute(peer->connection, &err, "DO 0"));
    assert_int_equal(read(peer->far, heard, sizeof heard), sizeof "\5\0\0\0\3DO 0" - 1);
}

static void another_server_continues_only_what_it_has(void **state)
{
    MyServer mysql = {.identity = "mysql:" UUID_B};
    MyServer mariadb = {.identity = "mariadb:2", .writers = "0-1-55,0-2-60"};

    (void)state;
    assert_true(my_position_parse(&mysql.reached, UUID_A ":1-55," UUID_B ":1-5"));
    assert_true(my_continues(&mysql, "mysql:" UUID_B, "binlog.000001:4"));
    assert_true(my_continues(&mysql, "mysql:" UUID_A, UUID_A ":1-55"));
    assert_true(my_continues(&mysql, "mysql:" UUID_A, NULL));
    assert_false(my_continues(&mysql, "mysql:" UUID_A, UUID_A ":1-56"));
    assert_false(my_continues(&mysql, "mysql:" UUID_A, "none"));
    assert_false(my_continues(&mysql, "mysql:" UUID_A, "binlog.000001:4"));
    assert_false(my_continues(&mysql, "mariadb:1", "0-1-5"));
    assert_false(my_continues(&mysql, "tidb", NULL));

    assert_true(my_position_parse(&mariadb.reached, "0-2-60"));
    assert_true(my_continues(&mariadb, "mariadb:1", "0-1-55"));
    assert_true(my_continues(&mariadb, "mariadb:1", NULL));
    assert_false(my_continues(&mariadb, "mariadb:1", "0-1-56"));
    assert_false(my_continues(&mariadb, "mariadb:1", "0-1-5,1-1-1"));
    assert_false(my_continues(&mariadb, "mariadb:3", NULL));
    my_position_free(&mysql.reached);
    my_position_free(&mariadb.reached);
}

int main(void)
{
#define WITH_PEER(test) cmocka_unit_test_setup_teardown(test, connect_peer, close_peer)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_is_read),
        cmocka_unit_test(a_bad_address_is_refused_without_its_password),
        WITH_PEER(packets_of_any_size_come_whole),
        WITH_PEER(a_wait_ends_and_loses_nothing),
        WITH_PEER(only_an_error_may_come_out_of_order),
        WITH_PEER(no_local_file_is_sent),
        cmocka_unit_test(another_server_continues_only_what_it_has),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
