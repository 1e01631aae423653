#include "net/aws/key_reply.h"

#include <jansson.h>

#include "base/text.h"
#include "net/aws/time.h"
#include "net/aws/variables.h"
#include "net/xml.h"

static const char *copy_of(const char *text, Arena *arena)
{
    Slice bytes = aws_trim(slice_of_text(text != NULL ? text : ""));

    return bytes.size > 0 ? arena_slice_text(arena, bytes) : NULL;
}

static bool keep(AwsKeys found, const char *expiration, Arena *arena, AwsKeys *out, Error *err)
{
    *out = (AwsKeys){copy_of(found.id, arena), copy_of(found.secret, arena),
                     copy_of(found.token, arena), 0};
    if (out->id == NULL || out->secret == NULL)
        return error_set(err, ERROR_FATAL, "the answer has no %s",
                         out->id == NULL ? "AccessKeyId" : "SecretAccessKey");
    expiration = copy_of(expiration, arena);
    if (expiration != NULL && !aws_time_parse(expiration, &out->expires_ms))
        return error_set(err, ERROR_FATAL,
                         "the answer's Expiration is not a time such as 2030-01-31T12:00:00Z");
    return true;
}

static bool read_object(const json_t *object, Arena *arena, AwsKeys *out, Error *err)
{
    enum {
        ID,
        SECRET,
        TOKEN,
        SESSION_TOKEN,
        EXPIRATION,
        CODE,
        FIELD_COUNT
    };
    static const char *const names[FIELD_COUNT] = {"AccessKeyId",  "SecretAccessKey", "Token",
                                                   "SessionToken", "Expiration",      "Code"};
    const char *texts[FIELD_COUNT];
    const json_t *version = json_object_get(object, "Version");

    for (size_t i = 0; i < FIELD_COUNT; i++) {
        const json_t *value = json_object_get(object, names[i]);

        texts[i] = json_string_value(value);
        if (value != NULL && texts[i] == NULL && !json_is_null(value))
            return error_set(err, ERROR_FATAL, "the answer's %s is not text", names[i]);
    }
    if (version != NULL && json_integer_value(version) != 1)
        return error_set(err, ERROR_FATAL, "the answer's Version is not 1");
    if (texts[CODE] != NULL && !text_equal(texts[CODE], "Success"))
        return error_set(err, ERROR_FATAL, "the answer is %s", texts[CODE]);
    const char *token = texts[TOKEN] != NULL ? texts[TOKEN] : texts[SESSION_TOKEN];

    return keep((AwsKeys){texts[ID], texts[SECRET], token, 0}, texts[EXPIRATION], arena, out, err);
}

bool aws_key_reply_json(Slice body, Arena *arena, AwsKeys *out, Error *err)
{
    Slice text = aws_trim(body);
    json_t *object = json_loadb((const char *)text.data, text.size, 0, NULL);
    bool ok = json_is_object(object)
                  ? read_object(object, arena, out, err)
                  : error_set(err, ERROR_FATAL, "the answer is not a JSON object");

    json_decref(object);
    return ok;
}

bool aws_key_reply_xml(Slice body, const char *action, Arena *arena, AwsKeys *out, Error *err)
{
    const XmlNode *root;

    if (!xml_parse(body, arena, &root, err))
        return false;
    const XmlNode *keys =
        xml_child(xml_child(root, arena_printf(arena, "%sResult", action)), "Credentials");
    AwsKeys found = {xml_child_text(keys, "AccessKeyId"), xml_child_text(keys, "SecretAccessKey"),
                     xml_child_text(keys, "SessionToken"), 0};

    return keep(found, xml_child_text(keys, "Expiration"), arena, out, err);
}

void aws_key_reply_fault(Slice body, Arena *arena, const char **code, const char **message)
{
    const XmlNode *root;
    Error not_xml;
    const XmlNode *fault =
        xml_parse(body, arena, &root, &not_xml) ? xml_child(root, "Error") : NULL;

    *code = xml_child(fault, "Code") != NULL ? xml_child_text(fault, "Code") : "";
    *message = xml_child(fault, "Message") != NULL ? xml_child_text(fault, "Message") : "";
}
