/* Our only C++. It walks a text with simdjson's On Demand interface, since the tree that simdjson
 * builds itself rounds fractions and refuses long integers. */
#include "codec/json/scanner.h"

/* The library picks the best of these when it runs. Their headers would only take time. */
#define SIMDJSON_IMPLEMENTATION_ICELAKE 0
#define SIMDJSON_IMPLEMENTATION_HASWELL 0
#define SIMDJSON_IMPLEMENTATION_WESTMERE 0
#define SIMDJSON_IMPLEMENTATION_FALLBACK 1
#include <simdjson.h>

namespace ondemand = simdjson::ondemand;

/* simdjson reads past the end, so it gets a padded copy. That is put in brackets, which makes a
 * value at the top like any other. */
struct JsonScanner {
    ondemand::parser parser;
    std::unique_ptr<char[]> copy;
    size_t capacity = 0;
};

namespace
{

/* A scanner that grew beyond this gives the memory back at the next text that is smaller. */
constexpr size_t CAPACITY_KEPT = size_t{4} << 20;

struct Walk {
    JsonTree *tree;
    JsonText text;
    const char *copy;      /* of the text */
    const char *backslash; /* the first in the copy that no string has passed, or its end */
};

JsonScan scan_of(simdjson::error_code error)
{
    switch (error) {
    case simdjson::MEMALLOC:
        return JSON_SCAN_NO_MEMORY;
    case simdjson::UTF8_ERROR:
        return JSON_SCAN_NOT_UTF8;
    case simdjson::STRING_ERROR:
    case simdjson::UNESCAPED_CHARS:
    case simdjson::UNCLOSED_STRING:
        return JSON_SCAN_BAD_STRING;
    default:
        return JSON_SCAN_BAD_STRUCTURE;
    }
}

void find_backslash(Walk &walk, const char *from)
{
    const char *end = walk.copy + walk.text.size;
    const void *found = memchr(from, '\\', static_cast<size_t>(end - from));

    walk.backslash = found != nullptr ? static_cast<const char *>(found) : end;
}

/* Goes back over white space. A token is before it. */
const char *token_end(const char *next)
{
    while (next[-1] == ' ' || next[-1] == '\n' || next[-1] == '\t' || next[-1] == '\r')
        next--;
    return next;
}

JsonText borrow(const Walk &walk, const char *start, const char *end)
{
    return {walk.text.data + (start - walk.copy), static_cast<size_t>(end - start)};
}

/* `quote` is the one that closes it. */
bool keep(Walk &walk, simdjson::simdjson_result<std::string_view> unescaped, const char *quote,
          JsonText &out)
{
    std::string_view text;

    if (std::move(unescaped).get(text))
        return false;
    out = json_tree_keep(walk.tree, {text.data(), text.size()});
    find_backslash(walk, quote);
    return true;
}

JsonScan walk_value(Walk &walk, JsonText name, ondemand::value &value);

JsonScan walk_elements(Walk &walk, ondemand::array array, size_t &count)
{
    for (auto element : array) {
        if (element.error())
            return scan_of(element.error());
        ondemand::value &&value = std::move(element).value_unsafe();

        if (JsonScan scan = walk_value(walk, {}, value))
            return scan;
        count++;
    }
    return JSON_SCAN_DONE;
}

JsonScan walk_fields(Walk &walk, ondemand::object object, size_t &count)
{
    for (auto member : object) {
        if (member.error())
            return scan_of(member.error());
        ondemand::field &&field = std::move(member).value_unsafe();
        const char *colon = token_end(field.value().raw_json_token().data()) - 1;
        const char *quote = token_end(colon) - 1;
        JsonText name = borrow(walk, field.key().raw(), quote);

        if (walk.backslash < quote && !keep(walk, field.unescaped_key(), quote, name))
            return JSON_SCAN_BAD_STRING;
        if (JsonScan scan = walk_value(walk, name, field.value()))
            return scan;
        count++;
    }
    return JSON_SCAN_DONE;
}

JsonScan walk_members(Walk &walk, JsonText name, ondemand::value &value, bool is_object)
{
    size_t count = 0;

    if (!json_tree_open(walk.tree, name, is_object))
        return JSON_SCAN_STOPPED;
    /* Neither can fail, after the bracket that was seen. */
    JsonScan scan = is_object ? walk_fields(walk, value.get_object().value_unsafe(), count)
                              : walk_elements(walk, value.get_array().value_unsafe(), count);
    if (scan == JSON_SCAN_DONE)
        json_tree_close(walk.tree, count);
    return scan;
}

JsonScan walk_string(Walk &walk, JsonText name, ondemand::value &value, std::string_view token)
{
    const char *quote = token_end(token.data() + token.size()) - 1;
    JsonText text = borrow(walk, token.data() + 1, quote);
    bool ok = walk.backslash < quote ? keep(walk, value.get_string(), quote, text)
                                     : !value.get_raw_json_string().error();

    if (!ok)
        return JSON_SCAN_BAD_STRING;
    return json_tree_add_string(walk.tree, name, text) ? JSON_SCAN_DONE : JSON_SCAN_STOPPED;
}

JsonScan walk_value(Walk &walk, JsonText name, ondemand::value &value)
{
    std::string_view token = value.raw_json_token();

    if (token.data() >= walk.copy + walk.text.size)
        return JSON_SCAN_BAD_STRUCTURE;
    if (token[0] == '"')
        return walk_string(walk, name, value, token);
    if (token[0] == '{' || token[0] == '[')
        return walk_members(walk, name, value, token[0] == '{');
    JsonText word = borrow(walk, token.data(), token_end(token.data() + token.size()));

    return json_tree_add_word(walk.tree, name, word) ? JSON_SCAN_DONE : JSON_SCAN_STOPPED;
}

bool make_room(JsonScanner &scanner, size_t size)
{
    if (size <= scanner.capacity && scanner.capacity <= std::max(CAPACITY_KEPT, 2 * size))
        return true;
    size_t capacity = size + size / 2;

    scanner.copy.reset(new (std::nothrow) char[capacity + simdjson::SIMDJSON_PADDING]);
    scanner.capacity = scanner.copy && !scanner.parser.allocate(capacity) ? capacity : 0;
    return scanner.capacity > 0;
}

} // namespace

JsonScanner *json_scanner_create(void)
{
    return new (std::nothrow) JsonScanner;
}

void json_scanner_free(JsonScanner *scanner)
{
    delete scanner;
}

JsonScan json_scan(JsonScanner *scanner, JsonText text, JsonTree *tree)
{
    size_t size = text.size + 2;
    ondemand::document document;
    ondemand::array top;
    size_t count = 0;

    if (!make_room(*scanner, size))
        return JSON_SCAN_NO_MEMORY;
    char *copy = scanner->copy.get();
    Walk walk = {tree, text, copy + 1, nullptr};

    copy[0] = '[';
    std::copy_n(text.data, text.size, copy + 1);
    copy[size - 1] = ']';
    std::fill_n(copy + size, simdjson::SIMDJSON_PADDING, '\0');
    find_backslash(walk, walk.copy);
    if (auto error =
            scanner->parser.iterate(copy, size, size + simdjson::SIMDJSON_PADDING).get(document))
        return scan_of(error);
    if (auto error = document.get_array().get(top))
        return scan_of(error);
    if (JsonScan scan = walk_elements(walk, top, count))
        return scan;
    bool is_at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;

    return count == 1 && is_at_end ? JSON_SCAN_DONE : JSON_SCAN_BAD_STRUCTURE;
}
