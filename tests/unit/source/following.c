#include "following.h"

#include "base/log.h"
#include "base/text.h"
#include "source/kafka/follower/description.h"

static const TableAddress address = {"shop", "t", "pg.shop.t"};

static Fit read_spelled(const ShapeField *field, const Datum *datum, Column *out)
{
    Buffer text = {0};
    TextList labels = field->shown.labels;

    if (datum->kind == DATUM_STRING && slice_is(datum->text, "__debezium_unavailable_value")) {
        column_append_absent(out, VALUE_UNCHANGED);
        return FIT_EXACT;
    }
    if (datum->kind == DATUM_INTEGER && labels.count > 0)
        buffer_append_text(&text, labels.items[datum->integer - 1]);
    else if (datum->kind == DATUM_STRING)
        buffer_append_slice(&text, datum->text);
    else
        datum_format(datum, &text);
    Fit fit = cast_append_text(out, buffer_slice(&text));

    buffer_free(&text);
    return fit;
}

/* After the type may come `default`, `vague`, `=name` for the shown type, and `:label`s. */
static ShapeField parse_field(char *text, Arena *arena)
{
    const char **labels = ARENA_ARRAY(arena, const char *, strlen(text));
    ShapeField field = {.name = strsep(&text, " "), .read = read_spelled};
    const char *type = strsep(&text, " ");
    Error err;

    ASSERT_SUCCEEDS(type_parse(type, &field.type, &err));
    field.shown = (SourceColumn){.type_schema = "pg_catalog",
                                 .type_name = type,
                                 .category = 'U',
                                 .modifier = -1,
                                 .labels = {labels, 0}};
    for (const char *word; (word = strsep(&text, " ")) != NULL;) {
        field.has_default |= text_equal(word, "default");
        field.is_vague |= text_equal(word, "vague");
        if (word[0] == '=')
            field.shown.type_name = word + 1;
        if (word[0] == ':')
            labels[field.shown.labels.count++] = word + 1;
    }
    return field;
}

/* The same text gives the same address. */
static const Shape *shape_of(Following *following, const char *text)
{
    if (text == NULL)
        return NULL;
    for (size_t i = 0; i < following->shapes.count; i++)
        if (text_equal(following->shape_texts.items[i], text))
            return following->shapes.items[i];
    Arena *arena = &following->arena;
    ShapeField *fields = ARENA_ARRAY(arena, ShapeField, strlen(text));
    Shape *shape = ARENA_NEW(arena, Shape);

    shape->fields = fields;
    for (char *next = arena_text(arena, text); next != NULL;) {
        char *end = strstr(next, ", ");

        if (end != NULL)
            *end = '\0';
        fields[shape->count++] = parse_field(next, arena);
        next = end != NULL ? end + 2 : NULL;
    }
    LIST_PUSH(&following->shape_texts, arena_text(arena, text));
    LIST_PUSH(&following->shapes, shape);
    return shape;
}

static Follower *create(Following *following, const char *key, const char *types)
{
    const Shape *pins = shape_of(following, types);
    size_t pin_count = pins != NULL ? pins->count : 0;
    TypeOverride *overrides = ARENA_ARRAY(&following->arena, TypeOverride, pin_count);
    const char **names = ARENA_ARRAY(&following->arena, const char *, key ? strlen(key) : 0);

    following->options = (TableOptions){
        .pattern = "shop.t", .key = {names, 0}, .types = overrides, .type_count = pin_count};
    for (size_t i = 0; i < pin_count; i++)
        overrides[i] = (TypeOverride){.column = pins->fields[i].name, .type = pins->fields[i].type};
    for (char *next = key ? arena_text(&following->arena, key) : NULL; next != NULL;)
        names[following->options.key.count++] = strsep(&next, ",");
    following->selection = (Selection){.options = &following->options, .option_count = 1};
    return follower_create(7, address, &following->selection, &following->topics);
}

void following_start(Following *following, MessageFormat format, const char *key, const char *types)
{
    log_configure(LOG_ERROR, LOG_FORMAT_TEXT);
    *following = (Following){.topics.format = format, .parser = json_parser_create()};
    following->follower = create(following, key, types);
}

void following_free(Following *following)
{
    follower_free(following->follower);
    json_parser_free(following->parser);
    free(following->shape_texts.items);
    free(following->shapes.items);
    buffer_free(&following->text);
    arena_free(&following->arena);
}

bool following_restart(Following *following, const char *key, const char *types)
{
    Follower *next = create(following, key, types);
    bool ok = follower_restore(next, follower_version(following->follower)->description,
                               &following->cause, &following->err);

    follower_free(ok ? following->follower : next);
    following->follower = ok ? next : following->follower;
    return ok;
}

const Datum *following_parse(Following *following, const char *text, Document *document)
{
    Error err;

    if (text == NULL)
        return NULL;
    char *json = arena_text(&following->arena, text);

    for (char *quote = json; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    ASSERT_SUCCEEDS(json_parse(following->parser, slice_of_text(json), document, &err));
    return document->nodes.items;
}

enum {
    EVENT_DOCUMENTS = 5
};

static Event make_event(Following *following, const Sent *sent, Document documents[EVENT_DOCUMENTS])
{
    const char *origin =
        sent->connector == NULL
            ? NULL
            : arena_printf(&following->arena, "{'connector':'%s'}", sent->connector);

    return (Event){.kind = sent->kind,
                   .age = sent->age,
                   .shape = shape_of(following, sent->shape),
                   .key_shape = shape_of(following, sent->key_shape),
                   .key = following_parse(following, sent->key, &documents[0]),
                   .key_names = following_parse(following, sent->key_names, &documents[1]),
                   .before = following_parse(following, sent->before, &documents[2]),
                   .after = following_parse(following, sent->after, &documents[3]),
                   .origin = following_parse(following, origin, &documents[4]),
                   .has_sparse_before = sent->has_sparse_before,
                   .may_be_stray = sent->may_be_stray};
}

static void check_step(const SourceTable *before, const SourceTable *after)
{
    Edition *again;
    Error err;

    if (before == after)
        return;
    ASSERT_SUCCEEDS(edition_parse(after->index, after->description, &again, &err));
    assert_string_equal(again->base.description.table, after->description.table);
    assert_string_equal(again->base.description.columns, after->description.columns);
    assert_true(schema_equal(&again->base.schema, &after->schema));
    assert_int_equal(again->base.initials.count, after->initials.count);
    edition_release(again);
    for (size_t i = 0; i < before->schema.count; i++)
        for (size_t at = 0; at < after->schema.count; at++)
            if (after->schema.fields[at].origin == before->schema.fields[i].origin)
                assert_true(
                    cast_widens(before->schema.fields[i].type, after->schema.fields[at].type));
}

static void note_misfit(void *context, const char *key, const char *column, const char *reason,
                        Slice value_text)
{
    assert_true(reason[0] != '\0');
    buffer_printf(context, "; !%s%s=", key != NULL ? key : "", column);
    buffer_append_slice(context, value_text);
}

static void print_rows(const ChangeBatch *changes, Buffer *out)
{
    static const char *const kinds[] = {
        [CHANGE_UPDATE] = "UPDATE", [CHANGE_DELETE] = "DELETE", [CHANGE_TRUNCATE] = "TRUNCATE",
        [CHANGE_PUT] = "PUT",       [CHANGE_READ] = "READ",     [CHANGE_PUT_MOVED] = "MOVED"};

    for (size_t row = 0; row < changes->rows.count; row++) {
        buffer_printf(out, "%s%s", row > 0 ? "; " : "", kinds[changes_kind(changes, row)]);
        for (size_t i = 0; i < changes->rows.column_count; i++) {
            const Column *column = &changes->rows.columns[i];
            ValueState state = column_state(column, row);

            buffer_append_byte(out, i > 0 ? '|' : ' ');
            if (state == VALUE_PRESENT)
                cast_format(column, row, out);
            else
                buffer_append_text(out, state == VALUE_NULL ? "NULL" : "UNCHANGED");
        }
    }
}

static bool append(Following *following, const Event *event, const Event *former)
{
    const Schema *schema = &follower_version(following->follower)->schema;
    Buffer misfits = {0};
    ChangeBatch changes;

    if (schema->count == 0)
        return true;
    changes_init(&changes, schema);
    changes.wants_old_values = following->wants_old_values;
    bool ok = follower_append(following->follower, event, former, &changes, note_misfit, &misfits,
                              &following->err);

    assert_true(ok || (changes.rows.count == 0 && misfits.size == 0));
    assert_int_equal(changes.kinds.size, changes.rows.count);
    for (size_t i = 0; i < schema->count; i++)
        assert_int_equal(changes.rows.columns[i].count, changes.rows.count);
    print_rows(&changes, &following->text);
    buffer_append_slice(&following->text, buffer_slice(&misfits));
    buffer_free(&misfits);
    changes_free(&changes);
    return ok;
}

const char *following_send(Following *following, Sent sent)
{
    const SourceTable *before = source_table_hold(follower_version(following->follower));
    Document documents[2][EVENT_DOCUMENTS] = {0};
    Event event = make_event(following, &sent, documents[0]);
    Event former = sent.former ? make_event(following, sent.former, documents[1]) : (Event){0};
    bool is_admitted = follower_admit(following->follower, &event, &following->err);

    following->text.size = 0;
    assert_true(is_admitted || follower_version(following->follower) == before);
    check_step(before, follower_version(following->follower));
    if (!is_admitted || !append(following, &event, sent.former ? &former : NULL))
        buffer_printf(&following->text, "%s: %s",
                      following->err.kind == ERROR_FATAL ? "bad" : "halt", following->err.message);
    for (char *quote = buffer_text(&following->text); (quote = strchr(quote, '"')) != NULL;)
        *quote = '\'';
    for (size_t i = 0; i < EVENT_DOCUMENTS; i++) {
        document_free(&documents[0][i]);
        document_free(&documents[1][i]);
    }
    source_table_release(before);
    return buffer_text(&following->text);
}

bool following_alter(Following *following, DdlKind kind, const char *column, const char *field,
                     const char *initial)
{
    const SourceTable *before = source_table_hold(follower_version(following->follower));
    bool has_type = field != NULL && strchr(field, ' ') != NULL;
    Document document = {0};
    DdlStep step = {.kind = kind,
                    .column = column,
                    .field = has_type ? shape_of(following, field)->fields : NULL,
                    .initial = following_parse(following, initial, &document),
                    .detail = has_type ? NULL : field};
    bool ok = follower_alter(following->follower, &step, &following->err);

    check_step(before, follower_version(following->follower));
    document_free(&document);
    source_table_release(before);
    return ok;
}

const char *following_columns(Following *following)
{
    const Schema *schema = &follower_version(following->follower)->schema;

    following->text.size = 0;
    for (size_t i = 0; i < schema->count; i++)
        buffer_printf(&following->text, "%s%s%s %s", i > 0 ? ", " : "", schema->fields[i].name,
                      schema->fields[i].is_key ? "*" : "",
                      type_text(schema->fields[i].type, &following->arena));
    return buffer_text(&following->text);
}

uint32_t following_origin(const Following *following, const char *name)
{
    const Field *field = schema_find(&follower_version(following->follower)->schema, name);

    if (field == NULL)
        STOP_TEST("there is no column %s", name);
    return field->origin;
}
