/* What the tests with real clients cannot reach from a loopback address, or with a random nonce. */
#include "base/text.h"
#include "base/thread.h"
#include "query/sql/parse.h"
#include "query/wire/listener.h"
#include "query/wire/scram.h"
#include "support/assertions.h"
#include "support/memory_peer.h"

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }

/* The example of RFC 7677, whose password is "pencil". */
#define NONCE "r=rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0"
#define SALT "W22ZaJ0SNY7soEsUEjb6gQ=="

static bool gets_in(bool is_local, bool asks_for_tls)
{
    static const Slice packets[] = {BYTES("\0\0\0\x08\x04\xD2\x16\x2F"),
                                    BYTES("\0\0\0\x10\0\3\0\0user\0a\0\0")};
    Door door = {.offers_tls = true};
    MemoryPeer client = {.peer = {.door = &door, .is_local = is_local},
                         .packets = packets + !asks_for_tls,
                         .packet_count = 1U + asks_for_tls};

    memory_peer_serve(&client);
    const char *state = client.has_asked_for_place ? "C53300" : "C28000";
    assert_non_null(memmem(client.heard.data, client.heard.size, state, strlen(state)));
    buffer_free(&client.heard);
    return client.has_asked_for_place;
}

static void a_certificate_makes_tls_a_must_from_afar(void **state)
{
    (void)state;
    assert_true(gets_in(true, false));
    assert_true(gets_in(false, true));
    assert_false(gets_in(false, false));
}

static void only_the_right_proof_passes(void **state)
{
    char final[] = "c=biws," NONCE ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=";
    Arena arena = {0};
    Scram scram = {.arena = &arena,
                   .final_start = "c=biws,",
                   .nonce = NONCE,
                   .transcript = "n=user,r=rOprNGfwEbeRWgbNEkqO," NONCE ",s=" SALT ",i=4096"};
    Buffer answer = {0};
    SqlError err;

    (void)state;
    assert_true(secret_parse("SCRAM-SHA-256$4096:" SALT
                             "$WG5d8oPm3OtcPnkdi4Uo7BkeZkBFzpcXkuLmtbsT4qY="
                             ":wfPLwcE6nTWhTAmQ7tl2KeoiWGPlZqQxSrmfPwDl2dU=",
                             &scram.secret));
    for (size_t i = 0; i < sizeof final - 1; i++) {
        assert_false(scram_final(&scram, slice_make(final, i), &answer, &err));
        final[i] ^= 1;
        assert_false(scram_final(&scram, slice_of_text(final), &answer, &err));
        final[i] ^= 1;
    }
    assert_true(scram_final(&scram, slice_of_text(final), &answer, &err));
    assert_string_equal(buffer_text(&answer), "v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
    buffer_free(&answer);
    arena_free(&arena);
}

static void addresses(void **state)
{
    static const char *const malformed[] = {
        "", "5433", "localhost:", "::1:0", "localhost:65536", "localhost:-1", "localhost:postgres"};
    static const char *const open_to_all[] = {"", "0.0.0.0", "[::]", "[::ffff:0.0.0.0]"};
    Listener listener;
    Listener refused;
    Error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        ASSERT_FAILS(listener_open(malformed[i], true, &refused, &err), ERROR_USAGE, "HOST:PORT");
    ASSERT_SUCCEEDS(listener_open("localhost:0", true, &listener, &err));
    assert_true(text_starts_with(listener.name, "localhost:"));
    assert_string_not_equal(listener.name, "localhost:0");
    /* On a port that is taken, so that not even a failure of this test listens beyond loopback. */
    for (size_t i = 0; i < COUNT_OF(open_to_all); i++) {
        char *address = text_format("%s%s", open_to_all[i], strchr(listener.name, ':'));

        ASSERT_FAILS(listener_open(address, true, &refused, &err), ERROR_USAGE, "loopback");
        free(address);
    }
    listener_close(&listener);
}

static void *parse_one(void *argument)
{
    Script script;
    SqlError err;

    CHECK(script_parse("select 1", &script, &err));
    script_free(&script);
    return argument;
}

static pthread_key_t next_free_key(void)
{
    pthread_key_t key;

    assert_int_equal(pthread_key_create(&key, NULL), 0);
    assert_int_equal(pthread_key_delete(key), 0);
    return key;
}

static void new_threads_that_parse_use_up_no_keys(void **state)
{
    (void)state;
    parse_one(NULL);
    pthread_key_t before = next_free_key();

    thread_join(thread_start("parser", parse_one, NULL));
    assert_int_equal(next_free_key(), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_certificate_makes_tls_a_must_from_afar),
        cmocka_unit_test(only_the_right_proof_passes),
        cmocka_unit_test(addresses),
        cmocka_unit_test(new_threads_that_parse_use_up_no_keys),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
