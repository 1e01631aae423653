/* An input of fuzz_protocol is a byte of these flags, and then packets with a mark between them. */
#ifndef WALBERG_TESTS_FUZZ_QUERY_PROTOCOL_INPUT_H
#define WALBERG_TESTS_FUZZ_QUERY_PROTOCOL_INPUT_H

enum {
    WITH_USERS = 1,
    WITH_TLS = 2,
    FROM_AFAR = 4,
    /* Each packet is a message's kind, or 0 for none, and its body. The target adds the length. */
    ADDS_LENGTHS = 8,
};

#define PACKET_MARK "\xFE"

#endif
