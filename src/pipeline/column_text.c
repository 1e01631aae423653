#include "pipeline/column_text.h"

#include "base/text.h"

/* How Postgres packs a type's modifier. */
enum {
    MODIFIER_HEADER = 4,
    MODIFIER_SHIFT = 16,
    MODIFIER_LOW_MASK = 0xFFFF,
    SCALE_MASK = 0x7FF,
    SCALE_SIGN = 0x400,
    ALL_INTERVAL_FIELDS = 0x7FFF,
};

static const struct {
    int32_t bit;
    const char *name;
} interval_fields[] = {{1 << 2, "year"},  {1 << 1, "month"},   {1 << 3, "day"},
                       {1 << 10, "hour"}, {1 << 11, "minute"}, {1 << 12, "second"}};

static void append_interval_modifier(int32_t modifier, Buffer *out)
{
    int32_t fields = modifier >> MODIFIER_SHIFT;
    const char *first = NULL;
    const char *last = NULL;

    for (size_t i = 0; fields != ALL_INTERVAL_FIELDS && i < COUNT_OF(interval_fields); i++)
        if ((fields & interval_fields[i].bit) != 0)
            *(first == NULL ? &first : &last) = interval_fields[i].name;
    if (first != NULL)
        buffer_printf(out, " %s", first);
    if (last != NULL)
        buffer_printf(out, " to %s", last);
    if ((modifier & MODIFIER_LOW_MASK) != MODIFIER_LOW_MASK)
        buffer_printf(out, "(%d)", modifier & MODIFIER_LOW_MASK);
}

static void append_modifier(const char *builtin, int32_t modifier, Buffer *out)
{
    int32_t packed = modifier - MODIFIER_HEADER;

    if (text_equal(builtin, "interval"))
        append_interval_modifier(modifier, out);
    else if (text_equal(builtin, "numeric"))
        buffer_printf(out, "(%d,%d)", packed >> MODIFIER_SHIFT,
                      ((packed & SCALE_MASK) ^ SCALE_SIGN) - SCALE_SIGN);
    else if (text_equal(builtin, "varchar") || text_equal(builtin, "bpchar"))
        buffer_printf(out, "(%d)", packed);
    else
        buffer_printf(out, "(%d)", modifier);
}

static void append_source_type(const SourceColumn *source, Buffer *out)
{
    bool is_builtin = text_equal(source->type_schema, "pg_catalog");

    if (!is_builtin)
        buffer_printf(out, "%s.", source->type_schema);
    buffer_append_text(out, source->type_name);
    if (source->modifier >= 0)
        append_modifier(is_builtin ? source->type_name : NULL, source->modifier, out);
    if (source->is_array)
        buffer_append_text(out, "[]");
}

static const char *keep(Buffer *text, Arena *arena)
{
    const char *kept = arena_slice_text(arena, buffer_slice(text));

    buffer_free(text);
    return kept;
}

const char *column_text_type(const Field *field, const SourceColumn *source, Arena *arena)
{
    Buffer text = {0};

    if (source != NULL) {
        append_source_type(source, &text);
        buffer_append_text(&text, " as ");
    }
    buffer_append_text(&text, type_text(field->type, arena));
    return keep(&text, arena);
}

const char *column_text_list(TextList texts, Arena *arena)
{
    Buffer text = {0};

    buffer_append_byte(&text, '[');
    for (size_t i = 0; i < texts.count; i++) {
        buffer_append_text(&text, i > 0 ? ", " : "");
        text_append_json(&text, slice_of_text(texts.items[i]));
    }
    buffer_append_byte(&text, ']');
    return keep(&text, arena);
}
