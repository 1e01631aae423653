#include "base/scan.h"
#include "row/print.h"
#include "row/uuid_text.h"
#include "source/mysql_position.h"

static const char NONE_TEXT[] = "none";

static bool is_in_tag(int byte)
{
    return ascii_is_letter(byte) || ascii_is_digit(byte) || byte == '_';
}

static bool is_in_uuid(int byte)
{
    return byte == '-' || hex_values[byte] != 0;
}

bool my_interval_set_tag(MyInterval *interval, Slice tag)
{
    Slice rest = tag;

    if (tag.size > MY_TAG_MAX || ascii_is_digit(scan_peek(&tag)) ||
        scan_while(&rest, is_in_tag).size < tag.size)
        return false;
    memset(interval->tag, 0, sizeof interval->tag);
    for (size_t i = 0; i < tag.size; i++)
        interval->tag[i] = (char)ascii_lower(tag.data[i]);
    return true;
}

static bool scan_number(Slice *text, uint64_t most, uint64_t *out)
{
    scan_spaces(text);
    return scan_unsigned(text, most, out);
}

static bool parse_interval(MyPosition *position, Slice *text, MyInterval *interval)
{
    scan_spaces(text);
    if (!ascii_is_digit(scan_peek(text))) {
        Slice tag = scan_while(text, is_in_tag);

        if (tag.size == 0 || !my_interval_set_tag(interval, tag) || !scan_symbol(text, ':'))
            return false;
    }
    if (!scan_number(text, MY_GTID_NUMBER_MAX, &interval->first))
        return false;
    interval->last = interval->first;
    if (scan_symbol(text, '-') && !scan_number(text, MY_GTID_NUMBER_MAX, &interval->last))
        return false;
    LIST_PUSH(&position->intervals, *interval);
    return interval->first > 0 && interval->first <= interval->last;
}

static bool parse_gtids(MyPosition *position, Slice text)
{
    my_position_clear(position, MY_POSITION_GTIDS);
    do {
        MyInterval interval = {0};

        scan_spaces(&text);
        if (!uuid_text_parse(scan_while(&text, is_in_uuid), interval.uuid) ||
            !scan_symbol(&text, ':'))
            return false;
        do {
            if (!parse_interval(position, &text, &interval))
                return false;
        } while (scan_symbol(&text, ':'));
    } while (scan_symbol(&text, ','));
    my_position_normalize(position);
    return scan_end(&text);
}

static bool parse_domains(MyPosition *position, Slice text)
{
    my_position_clear(position, MY_POSITION_DOMAINS);
    do {
        uint64_t domain;
        uint64_t server;
        uint64_t sequence;

        if (!scan_number(&text, UINT32_MAX, &domain) || !scan_byte(&text, '-') ||
            !scan_unsigned(&text, UINT32_MAX, &server) || !scan_byte(&text, '-') ||
            !scan_unsigned(&text, UINT64_MAX, &sequence))
            return false;
        LIST_PUSH(&position->domains, (MyDomain){(uint32_t)domain, (uint32_t)server, sequence});
    } while (scan_symbol(&text, ','));
    my_position_normalize(position);
    return scan_end(&text);
}

static bool parse_offset(MyPosition *position, Slice text)
{
    const uint8_t *colon = memrchr(text.data, ':', text.size);
    uint64_t offset;

    if (colon == NULL)
        return false;
    Slice name = scan_bytes(&text, (size_t)(colon - text.data));

    return scan_byte(&text, ':') && scan_unsigned(&text, INT64_MAX, &offset) && text.size == 0 &&
           my_position_set_file(position, name, offset);
}

static bool parse_timestamp(MyPosition *position, Slice text)
{
    my_position_clear(position, MY_POSITION_TIMESTAMP);
    return scan_unsigned(&text, UINT64_MAX, &position->offset) && text.size == 0;
}

bool my_position_parse(MyPosition *position, const char *text)
{
    Slice bare = scan_trimmed(slice_of_text(text));
    bool is_none = bare.size == 0 || slice_is(bare, NONE_TEXT);

    if (!is_none && (parse_gtids(position, bare) || parse_domains(position, bare) ||
                     parse_offset(position, bare) || parse_timestamp(position, bare)))
        return true;
    my_position_clear(position, MY_POSITION_NONE);
    return is_none;
}

/* `separator` is 0 for none. */
static void format_number(Buffer *out, char separator, uint64_t number)
{
    size_t count = digits_count(number);

    if (separator != '\0')
        buffer_append_byte(out, (uint8_t)separator);
    digits_write(buffer_extend(out, count), number, count);
}

static void format_gtids(const MyPosition *position, Buffer *out)
{
    for (size_t i = 0; i < position->intervals.count; i++) {
        const MyInterval *interval = &position->intervals.items[i];

        if (i == 0 || memcmp(interval[-1].uuid, interval->uuid, MY_UUID_SIZE) != 0) {
            buffer_append_text(out, i > 0 ? "," : "");
            hex_append_uuid(out, interval->uuid);
        }
        if (interval->tag[0] != '\0' &&
            (i == 0 || my_interval_compare_writers(interval - 1, interval) != 0)) {
            buffer_append_byte(out, ':');
            buffer_append_text(out, interval->tag);
        }
        format_number(out, ':', interval->first);
        if (interval->last > interval->first)
            format_number(out, '-', interval->last);
    }
}

void my_position_format(const MyPosition *position, Buffer *out)
{
    switch (position->kind) {
    case MY_POSITION_NONE:
        buffer_append_text(out, NONE_TEXT);
        break;
    case MY_POSITION_GTIDS:
        format_gtids(position, out);
        break;
    case MY_POSITION_DOMAINS:
        for (size_t i = 0; i < position->domains.count; i++) {
            format_number(out, i > 0 ? ',' : '\0', position->domains.items[i].domain);
            format_number(out, '-', position->domains.items[i].server);
            format_number(out, '-', position->domains.items[i].sequence);
        }
        break;
    case MY_POSITION_OFFSET:
        buffer_append_text(out, position->file);
        format_number(out, ':', position->offset);
        break;
    case MY_POSITION_TIMESTAMP:
        format_number(out, '\0', position->offset);
        break;
    }
}

char *my_position_text(const MyPosition *position)
{
    Buffer text = {0};

    my_position_format(position, &text);
    return buffer_text(&text);
}

bool my_is_position(const char *text)
{
    MyPosition position = {0};
    bool is_so = text[0] != '\0' && my_position_parse(&position, text);

    my_position_free(&position);
    return is_so;
}

static void parse_pair(const char *a, const char *b, MyPosition pair[2])
{
    pair[0] = pair[1] = (MyPosition){0};
    CHECK(my_position_parse(&pair[0], a) && my_position_parse(&pair[1], b));
}

static void free_pair(MyPosition pair[2])
{
    my_position_free(&pair[0]);
    my_position_free(&pair[1]);
}

bool my_covers(const char *a, const char *b)
{
    MyPosition pair[2];

    parse_pair(a, b, pair);
    bool is_so = my_position_covers(&pair[0], &pair[1]);

    free_pair(pair);
    return is_so;
}

char *my_merge(const char *a, const char *b)
{
    MyPosition pair[2];

    parse_pair(a, b, pair);
    my_position_add(&pair[0], &pair[1]);
    char *text = my_position_text(&pair[0]);

    free_pair(pair);
    return text;
}

uint64_t my_distance(const char *from, const char *to)
{
    MyPosition pair[2];

    parse_pair(from, to, pair);
    uint64_t distance = my_position_distance(&pair[0], &pair[1]);

    free_pair(pair);
    return distance;
}
