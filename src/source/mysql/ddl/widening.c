#include <strings.h>

#include "base/text.h"
#include "source/mysql/ddl/alteration.h"

/* How many times longer a text can get; 0 if it may change. */
static uint32_t growth_between(const char *from, const char *to)
{
    bool is_to_utf8 = text_equal(to, "utf8mb4") || text_equal(to, "utf8mb3");

    if (text_equal(from, to) || (is_to_utf8 && text_equal(from, "utf8mb3")))
        return 1;
    return is_to_utf8 && text_equal(from, "latin1") ? 3 : 0;
}

static bool has_room(const MyColumn *from, const MyColumn *to)
{
    uint32_t growth = growth_between(from->charset, to->charset);
    bool is_long = from->type.bits > 0;
    uint64_t characters = is_long ? my_long_type_capacity(&from->type) : from->type.length;
    uint64_t bytes = characters * (is_long ? growth : my_charset_width(to->charset));

    if (growth == 0)
        return false;
    if (to->type.bits == 0)
        return to->type.length >= characters;
    /* No value is longer than a packet, which has at most 1 GB. */
    return to->type.bits == 32 || my_long_type_capacity(&to->type) >= bytes;
}

static int compare_in_any_case(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static bool are_ascii(TextList labels)
{
    for (size_t i = 0; i < labels.count; i++)
        if (!text_is_ascii(slice_of_text(labels.items[i])))
            return false;
    return true;
}

/* In every collation. */
static bool are_distinct(TextList labels)
{
    const char **sorted = NEW_ARRAY(const char *, labels.count);
    bool ok = are_ascii(labels);

    for (size_t i = 0; i < labels.count; i++)
        sorted[i] = labels.items[i];
    qsort((void *)sorted, labels.count, sizeof *sorted, compare_in_any_case);
    for (size_t i = 1; ok && i < labels.count; i++)
        ok = strcasecmp(sorted[i - 1], sorted[i]) != 0;
    free((void *)sorted);
    return ok;
}

/* A rebuild looks each value up by its label. Only a strict mode refuses two labels that the
 * collation takes for one, and CONVERT TO may read a label's bytes in the new character set. */
static bool keeps_labels(const MyColumn *from, const MyColumn *to, uint64_t mode)
{
    TextList old = from->type.labels;
    TextList labels = to->type.labels;

    if (old.count == 0 || labels.count < old.count)
        return false;
    for (size_t i = 0; i < old.count; i++)
        if (!text_equal(old.items[i], labels.items[i]))
            return false;
    if (!text_equal(from->charset, to->charset) &&
        (growth_between(from->charset, to->charset) == 0 || !are_ascii(labels)))
        return false;
    return (mode & MYSQL_MODE_STRICT) != 0 || are_distinct(labels);
}

static bool keeps_values(const MyColumn *from, const MyColumn *to, uint64_t mode)
{
    const MysqlType *old = &from->type;
    const MysqlType *type = &to->type;
    bool is_same_kind = old->kind == type->kind;
    bool keeps_sign = old->is_unsigned || !type->is_unsigned;

    switch (old->kind) {
    case MYSQL_INTEGER:
        return is_same_kind && keeps_sign &&
               type->bits >= old->bits + (old->is_unsigned && !type->is_unsigned);
    case MYSQL_DECIMAL:
        return is_same_kind && keeps_sign && type->scale == old->scale &&
               type->length >= old->length;
    case MYSQL_FLOAT:
    case MYSQL_DOUBLE:
        return mysql_type_equal(old, type) ||
               ((is_same_kind || type->kind == MYSQL_DOUBLE) && keeps_sign && !type->has_length);
    case MYSQL_CHAR:
        return (is_same_kind || (type->kind == MYSQL_TEXT && (mode & MYSQL_MODE_PAD_CHAR) == 0)) &&
               has_room(from, to);
    case MYSQL_TEXT:
    case MYSQL_BLOB:
        return is_same_kind && has_room(from, to);
    case MYSQL_ENUM:
    case MYSQL_SET:
        return is_same_kind && keeps_labels(from, to, mode);
    case MYSQL_DATETIME:
        return is_same_kind && type->length >= old->length;
    case MYSQL_TIMESTAMP: /* it would pass through the session's zone, where hours may repeat */
    case MYSQL_TIME:      /* these three would be padded */
    case MYSQL_BIT:
    case MYSQL_BINARY:
    case MYSQL_YEAR:
    case MYSQL_JSON:
    case MYSQL_DATE:
    case MYSQL_GEOMETRY:
    case MYSQL_INET4:
    case MYSQL_INET6:
    case MYSQL_UUID:
        return mysql_type_equal(old, type);
    case MYSQL_OTHER:
        break;
    }
    return false;
}

/* Under `types` the lake may hold any value as its text, and a text as its bytes. */
static bool keeps_spelling(const MyColumn *from, const MyColumn *to)
{
    MysqlKind kind = from->type.kind;

    if (kind == MYSQL_FLOAT || kind == MYSQL_DOUBLE || kind == MYSQL_DATETIME)
        return mysql_type_equal(&from->type, &to->type);
    return growth_between(from->charset, to->charset) == 1;
}

bool my_column_widens(const MyColumn *from, const MyColumn *to, uint64_t mode)
{
    return keeps_values(from, to, mode) && (from->alias == NULL || keeps_spelling(from, to)) &&
           type_promotes(mysql_type_in_lake(&from->type), mysql_type_in_lake(&to->type));
}
