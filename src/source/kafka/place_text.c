/* Places as text. */
#include "base/scan.h"
#include "base/text.h"
#include "row/print.h"
#include "source/kafka/place.h"

enum {
    TOPIC_NAME_MAX = 249
};

/* The parts of a text. They borrow from it. */
typedef struct {
    Slice name;
    uint64_t generation;
    uint64_t commit_ts;
    bool has_left_out;
} TopicText;

typedef struct {
    uint64_t partition;
    uint64_t next_offset; /* one more than the offset */
    uint64_t witness;
    Slice mark;
} PartitionText;

static bool is_of_name(int c)
{
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '.' || c == '_' || c == '-';
}

static bool is_of_mark(int c)
{
    return c > ' ' && c <= '~' && c != ',' && c != ';';
}

static bool scan_topic(Slice *at, TopicText *out)
{
    *out = (TopicText){.name = scan_while(at, is_of_name)};
    bool ok = out->name.size > 0 && out->name.size <= TOPIC_NAME_MAX &&
              (!scan_byte(at, '~') || scan_unsigned(at, INT32_MAX, &out->generation)) &&
              (!scan_byte(at, '@') || scan_unsigned(at, UINT64_MAX, &out->commit_ts));

    out->has_left_out = scan_byte(at, '+');
    return ok && scan_byte(at, ':');
}

static bool has_partition(Slice at)
{
    return at.size > 0 && at.data[0] != ';';
}

static bool scan_offset(Slice *at, uint64_t *next_offset)
{
    *next_offset = 0;
    if (scan_byte(at, '-'))
        return scan_byte(at, '1');
    bool ok = scan_unsigned(at, INT64_MAX - 1, next_offset);

    ++*next_offset;
    return ok;
}

static bool scan_partition(Slice *at, PartitionText *out)
{
    *out = (PartitionText){0};
    if (!scan_unsigned(at, INT32_MAX, &out->partition) || !scan_byte(at, '=') ||
        !scan_offset(at, &out->next_offset) ||
        (scan_byte(at, '#') && !scan_unsigned(at, INT64_MAX, &out->witness)))
        return false;
    if (scan_byte(at, '/'))
        out->mark = scan_while(at, is_of_mark);
    return scan_byte(at, ',') ? has_partition(*at) : !has_partition(*at);
}

static char *copy_slice(Slice text)
{
    return text.size > 0 ? memory_require(strndup((const char *)text.data, text.size)) : NULL;
}

static bool parse_partitions(Slice *at, TopicPlace *place)
{
    while (has_partition(*at)) {
        size_t count = place->partitions.count;
        PartitionText text;

        if (!scan_partition(at, &text) ||
            (count > 0 && place->partitions.items[count - 1].partition >= (int32_t)text.partition))
            return false;
        LIST_PUSH(&place->partitions,
                  (PartitionPlace){(int32_t)text.partition, (int64_t)text.next_offset - 1,
                                   (int64_t)text.witness, copy_slice(text.mark)});
    }
    return true;
}

static bool parse_place(Slice *at, const TopicText *topic, Places *out)
{
    TopicPlace place = {copy_slice(topic->name), (uint32_t)topic->generation,
                        .commit_ts = topic->commit_ts, .has_left_out = topic->has_left_out};
    bool ok = parse_partitions(at, &place);

    if (ok)
        places_add(out, &place);
    place_free(&place);
    return ok;
}

bool places_parse(const char *text, Places *out)
{
    Slice at = slice_of_text(text);
    Slice last_name = {0};
    bool ok = true;

    if (text_equal(text, NO_PLACES))
        return true;
    do {
        TopicText topic;

        if (!scan_topic(&at, &topic) || slice_compare(last_name, topic.name) >= 0)
            return false;
        ok = parse_place(&at, &topic, out);
        last_name = topic.name;
    } while (ok && scan_byte(&at, ';'));
    return ok;
}

/* Both are at the first partition of one topic. */
static bool partitions_cover(Slice at, Slice other)
{
    PartitionText own = {0};
    bool has_own = has_partition(at) && scan_partition(&at, &own);

    for (PartitionText wanted; has_partition(other) && scan_partition(&other, &wanted);) {
        while (has_own && own.partition < wanted.partition)
            has_own = has_partition(at) && scan_partition(&at, &own);
        if (wanted.next_offset >
            (has_own && own.partition == wanted.partition ? own.next_offset : 0))
            return false;
    }
    return true;
}

static void skip_topic(Slice *at)
{
    const uint8_t *end = memchr(at->data, ';', at->size);

    (void)scan_bytes(at, end != NULL ? (size_t)(end - at->data) + 1 : at->size);
}

void places_parse_topic(const char *text, const char *topic, Places *out)
{
    Slice at = slice_of_text(text);

    for (TopicText found; scan_topic(&at, &found); skip_topic(&at)) {
        if (slice_is(found.name, topic)) {
            CHECK(parse_place(&at, &found, out));
            return;
        }
    }
}

bool places_cover(const char *text, const char *other)
{
    Slice at = slice_of_text(text);
    Slice other_at = slice_of_text(other);
    TopicText own;
    bool has_own = scan_topic(&at, &own);

    for (TopicText wanted; scan_topic(&other_at, &wanted); skip_topic(&other_at)) {
        while (has_own && slice_compare(own.name, wanted.name) < 0) {
            skip_topic(&at);
            has_own = scan_topic(&at, &own);
        }
        bool is_same = has_own && slice_equal(own.name, wanted.name);
        TopicText had = is_same ? own : (TopicText){0};

        if (had.generation < wanted.generation ||
            (had.generation == wanted.generation &&
             (had.commit_ts < wanted.commit_ts ||
              !partitions_cover(is_same ? at : (Slice){0}, other_at))))
            return false;
    }
    return true;
}

/* There is a mark for each change, and printf would take longer than all the rest. */
static void append_number(Buffer *out, char prefix, uint64_t number)
{
    size_t count = digits_count(number);
    uint8_t *room = buffer_extend(out, 1 + count);

    room[0] = (uint8_t)prefix;
    digits_write(room + 1, number, count);
}

static void append_name(Buffer *out, const TopicPlace *place)
{
    buffer_append_text(out, place->topic);
    if (place->generation > 0)
        append_number(out, '~', place->generation);
}

static void append_topic(Buffer *out, const TopicPlace *place)
{
    append_name(out, place);
    if (place->commit_ts > 0)
        append_number(out, '@', place->commit_ts);
    buffer_append_text(out, place->has_left_out ? "+" : "");
    buffer_append_text(out, place->partitions.count == 0 ? ":" : "");
    for (size_t i = 0; i < place->partitions.count; i++) {
        const PartitionPlace *at = &place->partitions.items[i];

        append_number(out, i > 0 ? ',' : ':', (uint64_t)at->partition);
        if (at->offset < 0)
            buffer_append_text(out, "=-1");
        else
            append_number(out, '=', (uint64_t)at->offset);
        if (at->witness > 0)
            append_number(out, '#', (uint64_t)at->witness);
        if (at->mark != NULL && at->mark[0] != '\0') {
            buffer_append_byte(out, '/');
            buffer_append_text(out, at->mark);
        }
    }
}

char *places_format(const Places *places)
{
    Buffer text = {0};

    for (size_t i = 0; i < places->count; i++) {
        if (i > 0)
            buffer_append_byte(&text, ';');
        append_topic(&text, &places->items[i]);
    }
    if (places->count == 0)
        buffer_append_text(&text, NO_PLACES);
    return buffer_text(&text);
}

char *place_format(const TopicPlace *place)
{
    Buffer text = {0};

    append_topic(&text, place);
    return buffer_text(&text);
}

const char *place_mark_offset(const TopicPlace *place, int32_t partition, int64_t offset,
                              Buffer *out)
{
    out->size = 0;
    append_name(out, place);
    append_number(out, ':', (uint64_t)partition);
    append_number(out, '=', (uint64_t)offset);
    return buffer_text(out);
}

const char *place_mark_commit_ts(const TopicPlace *place, uint64_t commit_ts, Buffer *out)
{
    out->size = 0;
    append_name(out, place);
    append_number(out, '@', commit_ts);
    buffer_append_byte(out, ':');
    return buffer_text(out);
}
