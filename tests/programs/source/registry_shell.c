/* registry_shell [URL]: reads Avro messages of the topic t. Each line of input is a JSON request,
 * {"value" or "key": base64, "headers": {name: base64}}, and is answered by a line: {"datum",
 * "serial", "texts": their number}, {"error", "hint", "kind"}, or {} if it is not framed. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "codec/base64.h"
#include "codec/json/parser.h"
#include "source/kafka/schema_registry.h"

typedef struct {
    SchemaRegistry *registry;
    JsonParser *parser;
    Document request;
    Document datum;
    bool has_datum;
    Buffer bytes;
    Buffer header;
    Buffer reply;
} Shell;

static Slice decoded(const Datum *text, Buffer *out)
{
    out->size = 0;
    CHECK(base64_parse(text->text, out));
    return slice_make(buffer_text(out), out->size);
}

static bool find_header(const Message *message, const char *name, Slice *out)
{
    Shell *shell = message->handle;
    const Datum *header = datum_member(datum_member(shell->request.nodes.items, "headers"), name);

    if (header != NULL)
        *out = decoded(header, &shell->header);
    return header != NULL;
}

static void format_error(const Error *err, Buffer *out)
{
    static const char *const kinds[ERROR_CANCELLED + 1] = {[ERROR_FATAL] = "bad message",
                                                           [ERROR_USAGE] = "usage",
                                                           [ERROR_DECISION] = "decision",
                                                           [ERROR_RETRY] = "retry"};

    CHECK(kinds[err->kind] != NULL);
    buffer_printf(out, "\"kind\":\"%s\",\"error\":", kinds[err->kind]);
    text_append_json(out, slice_of_text(err->message));
    buffer_append_text(out, ",\"hint\":");
    text_append_json(out, slice_of_text(err->hint));
}

static void answer(Shell *shell, const char *line)
{
    const WriterSchema *schema;
    Error err;

    shell->has_datum = false;
    CHECK(json_parse(shell->parser, slice_of_text(line), &shell->request, &err));
    const Datum *key = datum_member(shell->request.nodes.items, "key");
    MessagePart part = key != NULL ? MESSAGE_KEY : MESSAGE_VALUE;
    Message message = {"t", .find_header = find_header, .handle = shell};

    if (key != NULL)
        message.key = decoded(key, &shell->bytes);
    else
        message.value = decoded(datum_member(shell->request.nodes.items, "value"), &shell->bytes);
    if (!message_is_framed(&message, part))
        return;
    if (!schema_registry_read(shell->registry, &message, part, &shell->datum, &schema, &err)) {
        format_error(&err, &shell->reply);
        return;
    }
    shell->has_datum = true;
    buffer_printf(&shell->reply, "\"serial\":%" PRIu64 ",\"texts\":%zu,\"datum\":", schema->serial,
                  schema->text_count);
    datum_format(shell->datum.nodes.items, &shell->reply);
}

int main(int count, char **arguments)
{
    Shell shell = {.parser = json_parser_create()};
    char *line = NULL;
    size_t capacity = 0;
    Error err;
    bool ok = schema_registry_create(count > 1 ? arguments[1] : NULL, NULL, &shell.registry, &err);

    for (; getline(&line, &capacity, stdin) > 0; shell.reply.size = 0) {
        if (ok)
            answer(&shell, line);
        else
            format_error(&err, &shell.reply);
        CHECK(printf("{%s}\n", buffer_text(&shell.reply)) > 0 && fflush(stdout) == 0);
    }
    /* The last tree must outlive the cache of schemas, which may drop any of them. */
    schema_registry_free(shell.registry);
    if (shell.has_datum)
        datum_format(shell.datum.nodes.items, &shell.reply);
    free(line);
    buffer_free(&shell.reply);
    buffer_free(&shell.header);
    buffer_free(&shell.bytes);
    document_free(&shell.datum);
    document_free(&shell.request);
    json_parser_free(shell.parser);
    return 0;
}
