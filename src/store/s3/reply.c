#include "store/s3/reply.h"

#include <ctype.h>

#include "base/text.h"
#include "net/aws/time.h"
#include "net/xml.h"

#define RANGE_UNIT "bytes "

/* NULL unless the root has that name. */
static const XmlNode *document(Slice body, const char *name, Arena *arena)
{
    const XmlNode *root;
    Error err;

    if (body.size == 0 || !xml_parse(body, arena, &root, &err))
        return NULL;
    return text_equal(root->name, name) ? root : NULL;
}

static size_t child_count(const XmlNode *node)
{
    size_t count = 0;

    for (const XmlNode *child = node->first_child; child != NULL; child = child->next)
        count++;
    return count;
}

static const char *field(const XmlNode *node, const char *name)
{
    const char *text = xml_child_text(node, name);

    return text != NULL ? text : "";
}

static S3Fault fault_of(const XmlNode *node)
{
    return (S3Fault){field(node, "Code"), field(node, "Message"), field(node, "Region"),
                     field(node, "Key")};
}

bool s3_reply_fault(Slice body, Arena *arena, S3Fault *out)
{
    const XmlNode *root = document(body, "Error", arena);

    *out = fault_of(root);
    return root != NULL;
}

/* A space comes as + or as %20. NULL if the encoding is broken. */
static const char *decode_key(const char *text, Arena *arena)
{
    char *key = ARENA_ARRAY(arena, char, strlen(text) + 1);

    for (char *next = key; *text != '\0'; next++, text++) {
        *next = (char)(*text == '+' ? ' ' : *text);
        if (*text != '%')
            continue;
        if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
            return NULL;
        *next = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
        if (*next == '\0')
            return NULL;
        text += 2;
    }
    return key;
}

static bool read_keys(const XmlNode *root, const char *item, const char *part, Arena *arena,
                      TextList *out)
{
    /* A store that does not know the encoding does not name it. */
    bool is_encoded = text_equal(field(root, "EncodingType"), "url");
    const char **keys = ARENA_ARRAY(arena, const char *, child_count(root));

    *out = (TextList){keys, 0};
    for (const XmlNode *child = root->first_child; child != NULL; child = child->next) {
        if (!text_equal(child->name, item))
            continue;
        const char *key = is_encoded ? decode_key(field(child, part), arena) : field(child, part);

        if (key == NULL || *key == '\0')
            return false;
        keys[out->count++] = key;
    }
    return true;
}

static const S3Facts *read_facts(const XmlNode *root, size_t count, Arena *arena)
{
    S3Facts *facts = ARENA_ARRAY(arena, S3Facts, count);
    S3Facts *next = facts;
    int64_t number;

    for (const XmlNode *child = root->first_child; child != NULL; child = child->next) {
        if (!text_equal(child->name, "Contents"))
            continue;
        if (text_to_int64(field(child, "Size"), &number) && number > 0)
            next->bytes = (uint64_t)number;
        bool is_dated = aws_time_parse(field(child, "LastModified"), &number) && number > 1;

        next++->written_ms = is_dated ? number + 1000 : INT64_MAX;
    }
    return facts;
}

bool s3_reply_page(Slice body, Arena *arena, S3Page *out)
{
    const XmlNode *root = document(body, "ListBucketResult", arena);
    const char *is_truncated = field(root, "IsTruncated");

    if (root == NULL || !read_keys(root, "Contents", "Key", arena, &out->keys) ||
        !read_keys(root, "CommonPrefixes", "Prefix", arena, &out->prefixes))
        return false;
    out->facts = read_facts(root, out->keys.count, arena);
    out->next_token = NULL;
    if (text_equal(is_truncated, "false"))
        return true;
    out->next_token = field(root, "NextContinuationToken");
    return text_equal(is_truncated, "true") && *out->next_token != '\0';
}

bool s3_reply_upload_id(Slice body, Arena *arena, const char **out)
{
    *out = field(document(body, "InitiateMultipartUploadResult", arena), "UploadId");
    return **out != '\0';
}

bool s3_reply_is_completion(Slice body, Arena *arena)
{
    return document(body, "CompleteMultipartUploadResult", arena) != NULL;
}

bool s3_reply_undeleted(Slice body, Arena *arena, S3Faults *out)
{
    const XmlNode *root = document(body, "DeleteResult", arena);

    if (root == NULL)
        return false;
    S3Fault *faults = ARENA_ARRAY(arena, S3Fault, child_count(root));

    *out = (S3Faults){faults, 0};
    for (const XmlNode *child = root->first_child; child != NULL; child = child->next)
        if (text_equal(child->name, "Error") && !text_equal(field(child, "Code"), "NoSuchKey"))
            faults[out->count++] = fault_of(child);
    return true;
}

bool s3_reply_range(const char *header, Arena *arena, S3Range *out)
{
    if (header == NULL || !text_starts_with(header, RANGE_UNIT))
        return false;
    char *rest = arena_text(arena, header + strlen(RANGE_UNIT));
    const char *first_text = strsep(&rest, "-");
    const char *last_text = strsep(&rest, "/");
    int64_t first;
    int64_t last;

    if (rest == NULL || !text_to_int64(first_text, &first) || !text_to_int64(last_text, &last) ||
        last < first)
        return false;
    *out = (S3Range){(uint64_t)first, (uint64_t)last};
    return true;
}
