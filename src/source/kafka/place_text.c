/* Places as text. */
#include "base/text.h"
#include "source/kafka/place.h"

#define NO_PLACES "-"

enum {
    TOPIC_NAME_MAX = 249,
    DIGITS_MAX = 20,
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

static bool skip(const char **at, char expected)
{
    bool is_there = **at == expected;

    *at += is_there;
    return is_there;
}

static bool scan_number(const char **at, uint64_t most, uint64_t *out)
{
    const char *first = *at;

    for (*out = 0; **at >= '0' && **at <= '9'; (*at)++)
        if (__builtin_mul_overflow(*out, 10, out) || __builtin_add_overflow(*out, **at - '0', out))
            return false;
    return *at > first && *out <= most;
}

static Slice scan_run(const char **at, bool (*belongs)(char))
{
    const char *first = *at;

    while (belongs(**at))
        (*at)++;
    return slice_make(first, (size_t)(*at - first));
}

static bool is_of_name(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
           c == '_' || c == '-';
}

static bool is_of_mark(char c)
{
    return c > ' ' && c <= '~' && c != ',' && c != ';';
}

static bool scan_topic(const char **at, TopicText *out)
{
    *out = (TopicText){.name = scan_run(at, is_of_name)};
    bool ok = out->name.size > 0 && out->name.size <= TOPIC_NAME_MAX &&
              (!skip(at, '~') || scan_number(at, INT32_MAX, &out->generation)) &&
              (!skip(at, '@') || scan_number(at, UINT64_MAX, &out->commit_ts));

    out->has_left_out = skip(at, '+');
    return ok && skip(at, ':');
}

static bool has_partition(const char *at)
{
    return *at != '\0' && *at != ';';
}

static bool scan_offset(const char **at, uint64_t *next_offset)
{
    *next_offset = 0;
    if (skip(at, '-'))
        return skip(at, '1');
    bool ok = scan_number(at, INT64_MAX - 1, next_offset);

    ++*next_offset;
    return ok;
}

static bool scan_partition(const char **at, PartitionText *out)
{
    *out = (PartitionText){0};
    if (!scan_number(at, INT32_MAX, &out->partition) || !skip(at, '=') ||
        !scan_offset(at, &out->next_offset) ||
        (skip(at, '#') && !scan_number(at, INT64_MAX, &out->witness)))
        return false;
    if (skip(at, '/'))
        out->mark = scan_run(at, is_of_mark);
    return skip(at, ',') ? has_partition(*at) : !has_partition(*at);
}

static char *copy_slice(Slice text)
{
    return text.size > 0 ? memory_require(strndup((const char *)text.data, text.size)) : NULL;
}

static bool parse_partitions(const char **at, TopicPlace *place)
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

static bool parse_place(const char **at, const TopicText *topic, Places *out)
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
    Slice last_name = {0};
    bool ok = true;

    if (text_equal(text, NO_PLACES))
        return true;
    do {
        TopicText topic;

        if (!scan_topic(&text, &topic) || slice_compare(last_name, topic.name) >= 0)
            return false;
        ok = parse_place(&text, &topic, out);
        last_name = topic.name;
    } while (ok && skip(&text, ';'));
    return ok;
}

/* Both are at the first partition of one topic. */
static bool partitions_cover(const char *at, const char *other)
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

static const char *next_topic(const char *at)
{
    at += strcspn(at, ";");
    return at + (*at == ';');
}

void places_parse_topic(const char *text, const char *topic, Places *out)
{
    size_t size = strlen(topic);
    TopicText found;

    while (*text != '\0' && (strncmp(text, topic, size) != 0 || is_of_name(text[size])))
        text = next_topic(text);
    if (scan_topic(&text, &found))
        CHECK(parse_place(&text, &found, out));
}

bool places_cover(const char *text, const char *other)
{
    TopicText own;
    bool has_own = scan_topic(&text, &own);

    for (TopicText wanted; scan_topic(&other, &wanted); other = next_topic(other)) {
        while (has_own && slice_compare(own.name, wanted.name) < 0) {
            text = next_topic(text);
            has_own = scan_topic(&text, &own);
        }
        bool is_same = has_own && slice_equal(own.name, wanted.name);
        TopicText had = is_same ? own : (TopicText){0};

        if (had.generation < wanted.generation ||
            (had.generation == wanted.generation &&
             (had.commit_ts < wanted.commit_ts || !partitions_cover(is_same ? text : "", other))))
            return false;
    }
    return true;
}

/* There is a mark for each change, and printf would take longer than all the rest. */
static void append_number(Buffer *out, char prefix, uint64_t number)
{
    char digits[1 + DIGITS_MAX];
    size_t at = sizeof digits;

    do
        digits[--at] = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    digits[--at] = prefix;
    buffer_append(out, digits + at, sizeof digits - at);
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
