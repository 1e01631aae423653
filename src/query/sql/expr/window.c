#include "query/sql/expr/window.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/ordering.h"

/* The bits of frameOptions. Each for the frame's end is twice that for its start. */
enum {
    FRAME_GIVEN = 0x1,
    FRAME_RANGE = 0x2,
    FRAME_ROWS = 0x4,
    FRAME_START_UNBOUNDED_PRECEDING = 0x20,
    FRAME_START_UNBOUNDED_FOLLOWING = 0x80,
    FRAME_START_CURRENT_ROW = 0x200,
    FRAME_START_PRECEDING = 0x800,
    FRAME_EXCLUDE_CURRENT_ROW = 0x8000,
    FRAME_EXCLUDE_GROUP = 0x10000,
    FRAME_EXCLUDE_TIES = 0x20000,
};

typedef struct {
    const Tree *partition;
    const Tree *order;
    const Tree *frame; /* the definition that has it */
} Window;

/* A window may build only on those before it, of which there are `visible`. */
static Window resolve(Translator *t, const Tree *definition, const char *base_name, size_t visible)
{
    Window window = {0};

    for (size_t i = 0; base_name != NULL && i < visible && window.frame == NULL; i++) {
        const Tree *named = tree_body(tree_item(t->scope->windows, i));

        if (tree_is(named, "name", base_name))
            window = resolve(t, named, tree_text(named, "refname"), i);
    }
    if (base_name != NULL && window.frame == NULL)
        translator_fail(t, SQLSTATE_UNDEFINED_OBJECT, "window \"%s\" does not exist", base_name);
    if (base_name != NULL && (tree_get(definition, "partitionClause") ||
                              (window.order && tree_get(definition, "orderClause"))))
        translator_fail(t, SQLSTATE_WINDOWING_ERROR, "cannot override a clause of window \"%s\"",
                        base_name);
    if (tree_get(definition, "partitionClause") != NULL)
        window.partition = tree_get(definition, "partitionClause");
    if (tree_get(definition, "orderClause") != NULL)
        window.order = tree_get(definition, "orderClause");
    if (window.frame == NULL || (tree_number(definition, "frameOptions") & FRAME_GIVEN) != 0)
        window.frame = definition;
    return window;
}

static const char *range_offset(Translator *t, Expr offset, const Exprs *sorted)
{
    if (sorted->count != 1) {
        translator_fail(
            t, SQLSTATE_WINDOWING_ERROR,
            "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column");
        return "";
    }
    SqlType type = sorted->items[0].type;

    if (type_category(type) == 'D' || sql_type_is(type, OID_INTERVAL))
        return cast_convert(t, offset, sql_type(OID_INTERVAL)).sql;
    offset = cast_convert(t, offset, type_is_integer(type) ? sql_type(OID_INT8) : type);
    if (!type_is_integer(offset.type) && !type_is_float(type) &&
        !(type_is_fixed(type) && type_is_fixed(offset.type)))
        translator_refuse(t, "RANGE with an offset for this type; cast to numeric(p,s) or a float");
    return offset.sql;
}

/* `options` are shifted so that the bits for the start are this end's. */
static const char *frame_end(Translator *t, int64_t options, bool is_range, const Tree *node,
                             const Exprs *sorted)
{
    if (options & FRAME_START_UNBOUNDED_PRECEDING)
        return "UNBOUNDED PRECEDING";
    if (options & FRAME_START_UNBOUNDED_FOLLOWING)
        return "UNBOUNDED FOLLOWING";
    if (options & FRAME_START_CURRENT_ROW)
        return "CURRENT ROW";
    Expr offset = analyze_expr(t, node);

    if (offset.is_null && !t->request->describes)
        translator_fail(t, SQLSTATE_NULL_NOT_ALLOWED, "frame offset must not be null");
    if (offset.literal != NULL && offset.literal[0] == '-')
        translator_fail(t, SQLSTATE_INVALID_FRAME, "frame offset must not be negative");
    return sql_format(t, "%s %s",
                      is_range ? range_offset(t, offset, sorted)
                               : cast_convert(t, offset, sql_type(OID_INT8)).sql,
                      options & FRAME_START_PRECEDING ? "PRECEDING" : "FOLLOWING");
}

static const char *write_frame(Translator *t, const Tree *definition, const Exprs *sorted)
{
    int64_t options = tree_number(definition, "frameOptions");
    bool is_range = (options & FRAME_RANGE) != 0;

    if ((options & FRAME_GIVEN) == 0)
        return "";
    const char *start =
        frame_end(t, options, is_range, tree_get(definition, "startOffset"), sorted);

    return sql_format(
        t, " %s BETWEEN %s AND %s%s",
        is_range               ? "RANGE"
        : options & FRAME_ROWS ? "ROWS"
                               : "GROUPS",
        start, frame_end(t, options >> 1, is_range, tree_get(definition, "endOffset"), sorted),
        options & FRAME_EXCLUDE_CURRENT_ROW ? " EXCLUDE CURRENT ROW"
        : options & FRAME_EXCLUDE_GROUP     ? " EXCLUDE GROUP"
        : options & FRAME_EXCLUDE_TIES      ? " EXCLUDE TIES"
                                            : "");
}

const char *analyze_window(Translator *t, const Tree *definition)
{
    const char *base_name =
        tree_text(definition, tree_get(definition, "name") ? "name" : "refname");
    Window window = resolve(t, definition, base_name, tree_count(t->scope->windows));
    Exprs partitioned = analyze_list(t, window.partition);
    Exprs sorted = {0};
    Texts keys = {0};
    Texts items = {0};

    for (size_t i = 0; i < partitioned.count; i++)
        SQL_PUSH(t, &keys, form_canonical(t, partitioned.items[i]));
    for (size_t i = 0; i < tree_count(window.order); i++) {
        const Tree *sort = tree_body(tree_item(window.order, i));

        SQL_PUSH(t, &sorted, analyze_expr(t, tree_get(sort, "node")));
        SQL_PUSH(t, &items, ordering_item(t, sort, sorted.items[i]));
    }
    return sql_format(t, " OVER (%s%s%s%s%s)", keys.count > 0 ? "PARTITION BY " : "",
                      sql_join(t, &keys, ", "), items.count > 0 ? " ORDER BY " : "",
                      sql_join(t, &items, ", "), write_frame(t, window.frame, &sorted));
}
