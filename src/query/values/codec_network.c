#include <arpa/inet.h>

#include "query/values/codec.h"
#include "query/values/input_parts.h"
#include "row/hex.h"

enum {
    FAMILY_4 = 2, /* Postgres's own numbers, which are not the system's */
    FAMILY_6 = 3,
    SIZE_4 = 4,
    SIZE_6 = 16,
    MAC_SIZE = 6,
    MAC8_SIZE = 8,
};

/* As it is sent, with `size` bytes of the address. */
typedef struct {
    uint8_t family;
    uint8_t bits;
    uint8_t is_cidr;
    uint8_t size;
    uint8_t bytes[SIZE_6];
} Address;

static bool is_before_mask(int byte)
{
    return byte != '/';
}

/* What a cidr with no mask had before there were masks, but no less than was written. */
static uint8_t bits_of_class(uint8_t first, size_t count)
{
    size_t bits = first >= 240 ? 32 : first >= 224 ? 8 : first >= 192 ? 24 : first >= 128 ? 16 : 8;

    return first == 224 && count == 1 ? 4 : (uint8_t)MAX_OF(bits, 8 * count);
}

/* Bytes at the end may be left out where a mask makes them needless. */
static bool parse_4(Slice text, bool has_mask, Address *out)
{
    size_t count = 0;
    uint64_t byte;

    do {
        if (count == SIZE_4 || !scan_unsigned(&text, UINT8_MAX, &byte))
            return false;
        out->bytes[count++] = (uint8_t)byte;
    } while (scan_byte(&text, '.'));
    if (out->is_cidr && !has_mask)
        out->bits = bits_of_class(out->bytes[0], count);
    return text.size == 0 && (out->is_cidr || out->bits / 8U <= count);
}

static bool parse_6(Slice text, Address *out)
{
    char copy[INET6_ADDRSTRLEN] = {0};

    if (text.size >= sizeof copy || memchr(text.data, '\0', text.size) != NULL)
        return false;
    memcpy(copy, text.data, text.size);
    return inet_pton(AF_INET6, copy, out->bytes) == 1;
}

static bool parse_address(Slice text, bool is_cidr, Address *out)
{
    Slice host = scan_while(&text, is_before_mask);
    bool is_6 = host.size > 0 && memchr(host.data, ':', host.size) != NULL;
    bool has_mask = scan_byte(&text, '/');
    uint8_t size = is_6 ? SIZE_6 : SIZE_4;
    uint64_t bits = 8U * size;

    if (has_mask && (!scan_unsigned(&text, bits, &bits) || text.size > 0))
        return false;
    *out = (Address){is_6 ? FAMILY_6 : FAMILY_4, (uint8_t)bits, is_cidr, size, {0}};
    return is_6 ? parse_6(host, out) : parse_4(host, has_mask, out);
}

static Address network_of(Address address)
{
    for (size_t bit = address.bits; bit < 8U * address.size; bit++)
        address.bytes[bit / 8] &= (uint8_t) ~(0x80 >> bit % 8);
    return address;
}

static bool is_network(const Address *address)
{
    Address network = network_of(*address);

    return memcmp(network.bytes, address->bytes, address->size) == 0;
}

bool encode_inet(const Coding *coding, Slice text)
{
    Address address;

    if (!parse_address(text, coding->codec->oid == OID_CIDR, &address))
        return false;
    buffer_append(coding->out, &address, offsetof(Address, bytes) + address.size);
    return !address.is_cidr || is_network(&address) ||
           input_fail(coding->err, SQLSTATE_INVALID_TEXT, "invalid cidr value: ", text, "");
}

bool decode_inet(const Coding *coding, Reader *binary)
{
    bool is_cidr = coding->codec->oid == OID_CIDR;
    char text[INET6_ADDRSTRLEN];
    Address address = {0};

    reader_copy(binary, &address, offsetof(Address, bytes));
    bool is_6 = address.family == FAMILY_6;

    if ((!is_6 && address.family != FAMILY_4) || address.size != (is_6 ? SIZE_6 : SIZE_4) ||
        address.bits > 8 * address.size)
        return false;
    reader_copy(binary, address.bytes, address.size);
    buffer_append_text(coding->out,
                       inet_ntop(is_6 ? AF_INET6 : AF_INET, address.bytes, text, sizeof text));
    if (is_cidr || address.bits < 8 * address.size)
        buffer_printf(coding->out, "/%d", address.bits);
    return !is_cidr || is_network(&address);
}

bool value_inet_key(Slice text, Buffer *out, SqlError *err)
{
    Address address;

    if (!parse_address(text, false, &address))
        return input_malformed(err, "inet", text);
    Address network = network_of(address);

    buffer_append_byte(out, address.family);
    buffer_append(out, network.bytes, address.size);
    buffer_append_byte(out, address.bits);
    buffer_append(out, address.bytes, address.size);
    return true;
}

/* Pairs of digits, with one kind of mark between any of them. A macaddr8 may be given 6 bytes. */
bool encode_mac(const Coding *coding, Slice text)
{
    uint8_t bytes[MAC8_SIZE];
    size_t count = 0;
    int mark = 0;

    for (text = scan_trimmed(text); text.size > 0; count++) {
        uint32_t byte;

        if (count > 0 && mark == 0 && ascii_is_among(scan_peek(&text), ":-."))
            mark = scan_peek(&text);
        bool is_marked = mark != 0 && scan_byte(&text, mark);
        size_t digits = input_hex_number(&text, 2, &byte);
        bool stands_alone = (is_marked || count == 0) && coding->codec->detail == MAC_SIZE;

        if (count == MAC8_SIZE || digits < (stands_alone ? 1 : 2))
            return false;
        bytes[count] = (uint8_t)byte;
    }
    if (count != MAC_SIZE && count != coding->codec->detail)
        return false;
    buffer_append(coding->out, bytes, 3);
    buffer_append_text(coding->out, count < coding->codec->detail ? "\xff\xfe" : "");
    buffer_append(coding->out, bytes + 3, count - 3);
    return true;
}

bool decode_mac(const Coding *coding, Reader *binary)
{
    for (size_t i = 0; i < coding->codec->detail; i++) {
        buffer_append_text(coding->out, i > 0 ? ":" : "");
        hex_append(coding->out, reader_slice(binary, 1));
    }
    return true;
}
