#include <arpa/inet.h>

#include "query/functions/tables.h"

typedef struct {
    uint8_t bytes[16];
    int bits;
    int mask;
} Address;

static bool read_address(Slice text, Arena *arena, Address *out, SqlError *err)
{
    char *host = arena_slice_text(arena, text);
    char *slash = strchr(host, '/');

    *out = (Address){.bits = strchr(host, ':') ? 128 : 32};
    out->mask = slash ? (int)strtol(slash + 1, NULL, 10) : out->bits;
    if (slash != NULL)
        *slash = '\0';
    return (inet_pton(out->bits == 32 ? AF_INET : AF_INET6, host, out->bytes) == 1 &&
            out->mask >= 0 && out->mask <= out->bits) ||
           sql_fail(err, SQLSTATE_INVALID_TEXT, "invalid input syntax for type inet");
}

ROW_FUNCTION(mask)
{
    Address address;

    return read_address(in[0].bytes, call->arena, &address, err) &&
           give_integer(result, address.mask);
}

/* Whether one network lies in the other. */
ROW_FUNCTION(agree)
{
    Address a;
    Address b;

    if (!read_address(in[0].bytes, call->arena, &a, err) ||
        !read_address(in[1].bytes, call->arena, &b, err))
        return false;
    for (int bit = 0; bit < MIN_OF(a.mask, b.mask); bit++)
        if ((a.bytes[bit / 8] ^ b.bytes[bit / 8]) & 0x80 >> bit % 8)
            return give_integer(result, false);
    return give_integer(result, a.bits == b.bits);
}

static const Function rows[] = {
    {"wb_inet_mask", "VARCHAR", "INTEGER", .row = mask},
    {"wb_inet_agree", "VARCHAR,VARCHAR", "BOOLEAN", .row = agree},
};

const FunctionTable network_functions = FUNCTION_TABLE(rows);
