#include "source/kafka/broker/topic_filter.h"

#include "base/text.h"

#define SEPARATORS ", \t\r\n"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

enum {
    NAME_LENGTH_MAX = 249
};

static bool parse_pattern(const char *text, TopicFilter *out, Error *err)
{
    char cause[128] = "\\d is not POSIX";
    /* regcomp would take that for a plain d. */
    int code = strstr(text, "\\d") != NULL ? -1 : regcomp(&out->pattern, text, REG_EXTENDED);

    out->has_pattern = code == 0;
    if (code == 0)
        return true;
    if (code > 0)
        (void)regerror(code, &out->pattern, cause, sizeof cause);
    error_set(err, ERROR_USAGE, "--topics is not a valid regular expression: %s", cause);
    return error_hint(err, "write a POSIX extended one, as in '^shop\\.orders_[0-9]+$'");
}

static bool parse_names(const char *text, TopicFilter *out, Error *err)
{
    while (*(text += strspn(text, SEPARATORS)) != '\0') {
        size_t length = strcspn(text, SEPARATORS);

        if (strspn(text, NAME_LETTERS) < length || length > NAME_LENGTH_MAX) {
            error_set(err, ERROR_USAGE, "item %zu of --topics cannot be the name of a topic",
                      out->names.count + 1);
            return error_hint(err,
                              "a name has at most %d of [a-zA-Z0-9._-]; a regular expression "
                              "starts with ^, and stands alone",
                              NAME_LENGTH_MAX);
        }
        LIST_PUSH(&out->names, arena_slice_text(&out->arena, slice_make(text, length)));
        text += length;
    }
    if (out->names.count > 0)
        return true;
    error_set(err, ERROR_USAGE, "--topics names no topic");
    return error_hint(err, "give a comma list, or a regular expression that starts with ^");
}

bool topic_filter_parse(const char *text, TopicFilter *out, Error *err)
{
    *out = (TopicFilter){0};
    if (text == NULL)
        text = "";
    if (text[0] == '^' ? parse_pattern(text, out, err) : parse_names(text, out, err))
        return true;
    topic_filter_free(out);
    return false;
}

void topic_filter_free(TopicFilter *filter)
{
    if (filter->has_pattern)
        regfree(&filter->pattern);
    free(filter->names.items);
    arena_free(&filter->arena);
    *filter = (TopicFilter){0};
}

static bool is_internal(const char *topic)
{
    return text_equal(topic, "__consumer_offsets") || text_equal(topic, "__transaction_state") ||
           text_equal(topic, "__share_group_state");
}

bool topic_filter_takes(const TopicFilter *filter, const char *topic)
{
    if (filter->has_pattern)
        return !is_internal(topic) && regexec(&filter->pattern, topic, 0, NULL, 0) == 0;
    for (size_t i = 0; i < filter->names.count; i++)
        if (text_equal(filter->names.items[i], topic))
            return true;
    return false;
}
