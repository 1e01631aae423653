#include "source/kafka/follower/description.h"

#include <jansson.h>

#include "base/text.h"
#include "codec/base64.h"

#define ADDRESS_LAYOUT "{ss ss ss}"

/* A walberg that does not know of copies would rebuild such a table from its topic alone. */
enum {
    DESCRIPTION_VERSION = 1,
    DESCRIPTION_VERSION_WITH_COPY = 2,
};

static const char *const standings[] = {
    [STANDING_LIVE] = "live",
    [STANDING_DOUBTED] = "doubted",
    [STANDING_KEPT] = "kept",
    [STANDING_RETIRED] = "retired",
};

static void append(json_t *array, json_t *value)
{
    CHECK(json_array_append_new(array, memory_require(value)) == 0);
}

static void set(json_t *object, const char *key, json_t *value)
{
    CHECK(json_object_set_new(object, key, memory_require(value)) == 0);
}

static json_t *json_of_slice(Slice text)
{
    return json_stringn(text.size > 0 ? (const char *)text.data : "", text.size);
}

static const char *keep(char *text, Arena *arena)
{
    const char *kept = arena_text(arena, text);

    free(text);
    return kept;
}

static void format_form_notes(const Form *form, json_int_t *number, json_t *names, json_t *whole)
{
    if (form->name != NULL && !slice_is(form->source_name, form->name))
        append(names, json_pack("[Io]", *number, json_of_slice(form->source_name)));
    if (form->stays_whole)
        append(whole, json_integer(*number));
    ++*number;
    for (size_t i = 0; i < form->count; i++)
        format_form_notes(&form->members[i], number, names, whole);
}

/* What the type does not tell of a form. Its parts go by number, each before those within it. */
static json_t *format_form(const Form *form)
{
    json_t *names = memory_require(json_array());
    json_t *whole = memory_require(json_array());
    json_int_t number = 0;

    format_form_notes(form, &number, names, whole);
    return json_pack("[oo]", names, whole);
}

static json_t *format_initial(Slice initial)
{
    Buffer text = {0};

    base64_format(initial, &text);
    json_t *json = json_of_slice(buffer_slice(&text));

    buffer_free(&text);
    return json;
}

/* Every version of the table's metadata repeats it, so what is usual is left out. */
static json_t *format_column(const EditionColumn *column, Arena *scratch)
{
    json_t *json = memory_require(
        json_pack("{ss sI ss ss*}", "name", column->name, "origin", (json_int_t)column->origin,
                  "type", type_text(column->type, scratch), "option", column->option_name));

    if (!slice_is(column->source_name, column->name))
        set(json, "from", json_of_slice(column->source_name));
    if (column->standing != STANDING_LIVE)
        set(json, "standing", json_string(standings[column->standing]));
    if (column->key_place > 0)
        set(json, "key", json_integer(column->key_place));
    if (column->is_pinned)
        set(json, "pinned", json_true());
    if (column->form != NULL)
        set(json, "inferred", format_form(column->form));
    if (column->is_declared)
        set(json, "declared", json_string(type_text(column->source_type, scratch)));
    if (column->is_vague)
        set(json, "vague", json_true());
    if (column->is_copied)
        set(json, "copied", json_integer(column->sent_as));
    if (column->has_initial)
        set(json, "initial", format_initial(column->initial));
    return json;
}

/* A column that is wider than the source's may have values that the source's type lacks. */
static bool is_shown(const EditionColumn *column)
{
    return column->is_pinned || type_equal(column->type, column->source_type);
}

/* Rows from before a column came, and misfits, are NULL whatever the source says. */
static const char *format_notes(const Edition *edition, bool shown, size_t *count, Arena *arena)
{
    SourceColumn *notes = NEW_ARRAY(SourceColumn, edition->count);

    *count = 0;
    for (size_t i = 0; i < edition->count; i++) {
        const EditionColumn *column = &edition->columns[i];

        if (column->shown.type_name == NULL || is_shown(column) != shown)
            continue;
        notes[*count] = column->shown;
        notes[*count].name = column->name;
        notes[*count].not_null = column->key_place > 0;
        notes[(*count)++].key_place = column->key_place;
    }
    const char *text = keep(source_columns_format((SourceColumns){notes, *count}), arena);

    free(notes);
    return text;
}

static void format_copy(const EditionCopy *copy, json_t *root, Arena *scratch)
{
    if (copy->record.position == NULL)
        return;
    set(root, "version", json_integer(DESCRIPTION_VERSION_WITH_COPY));
    set(root, "copy", json_string(copy_record_format(&copy->record, scratch)));
    if (copy->is_repeated)
        set(root, "repeats-copy", json_true());
}

SourceDescription edition_describe(const Edition *edition, Arena *arena)
{
    json_t *columns = memory_require(json_array());
    json_t *former_names = memory_require(json_array());
    Arena scratch = {0};
    size_t count;

    for (size_t i = 0; i < edition->count; i++)
        append(columns, format_column(&edition->columns[i], &scratch));
    for (size_t i = 0; i < edition->former_count; i++)
        append(former_names, json_pack("[oI]", json_of_slice(edition->former_names[i].name),
                                       (json_int_t)edition->former_names[i].origin));
    json_t *root = memory_require(
        json_pack("{si ss ss ss sb so so}", "version", DESCRIPTION_VERSION, "topic", edition->topic,
                  "schema", edition->base.space, "name", edition->base.name, "settled",
                  edition->is_settled, "columns", columns, "former-names", former_names));
    const char *unshown = format_notes(edition, false, &count, &scratch);

    format_copy(&edition->copy, root, &scratch);
    if (count > 0)
        set(root, "unshown", json_string(unshown));
    SourceDescription description = {keep(memory_require(json_dumps(root, JSON_COMPACT)), arena),
                                     format_notes(edition, true, &count, arena)};

    json_decref(root);
    arena_free(&scratch);
    return description;
}

static bool parse_slice(const json_t *json, Arena *arena, Slice *out)
{
    *out = arena_slice(arena, slice_make(json_string_value(json), json_string_length(json)));
    return json_is_string(json);
}

static bool parse_origin(json_int_t number, uint32_t *out)
{
    *out = (uint32_t)number;
    return number > 0 && number <= UINT32_MAX;
}

typedef struct {
    const json_t *names;
    const json_t *whole;
    size_t names_read;
    size_t whole_read;
    json_int_t number;
} FormNotes;

static bool is_number(const json_t *json, json_int_t number)
{
    return json_is_integer(json) && json_integer_value(json) == number;
}

static bool parse_form_notes(Form *form, FormNotes *notes, Arena *arena)
{
    const json_t *name = json_array_get(notes->names, notes->names_read);

    if (is_number(json_array_get(name, 0), notes->number)) {
        if (form->name == NULL || !parse_slice(json_array_get(name, 1), arena, &form->source_name))
            return false;
        notes->names_read++;
    }
    form->stays_whole = is_number(json_array_get(notes->whole, notes->whole_read), notes->number);
    notes->whole_read += form->stays_whole;
    notes->number++;
    for (size_t i = 0; i < form->count; i++)
        if (!parse_form_notes(&form->members[i], notes, arena) ||
            form_find(form, form->members[i].source_name, 0) != i)
            return false;
    return true;
}

static bool parse_form(const json_t *json, Arena *arena, EditionColumn *column)
{
    FormNotes notes = {.names = json_array_get(json, 0), .whole = json_array_get(json, 1)};

    column->form = ARENA_NEW(arena, Form);
    *column->form = form_of_type(column->type, arena);
    return parse_form_notes(column->form, &notes, arena) &&
           notes.names_read == json_array_size(notes.names) &&
           notes.whole_read == json_array_size(notes.whole) &&
           type_equal(form_type(column->form, arena), column->type) && !column->is_pinned &&
           !column->is_declared && !column->has_initial;
}

static bool parse_initial(const char *text, Arena *arena, EditionColumn *column)
{
    size_t width = type_width(column->type);
    Buffer bytes = {0};
    bool ok = base64_parse(slice_of_text(text), &bytes) && type_is_primitive(column->type) &&
              (width == 0 || bytes.size == width) &&
              (column->type.kind != TYPE_STRING || text_is_utf8(buffer_slice(&bytes))) &&
              (column->type.kind != TYPE_BOOLEAN || bytes.data[0] <= 1);

    column->has_initial = true;
    column->initial = arena_slice(arena, buffer_slice(&bytes));
    buffer_free(&bytes);
    return ok;
}

static bool parse_standing(const char *text, Standing *out)
{
    for (size_t i = 0; i < COUNT_OF(standings); i++) {
        *out = (Standing)i;
        if (text_equal(text, standings[i]))
            return true;
    }
    return false;
}

static bool parse_column(json_t *json, Arena *arena, EditionColumn *out)
{
    const char *standing = standings[STANDING_LIVE];
    const char *type;
    const char *declared = NULL;
    const char *initial = NULL;
    json_t *from = json_object_get(json, "name");
    json_t *inferred = NULL;
    json_int_t origin;
    int key_place = 0;
    int is_pinned = 0;
    int is_vague = 0;
    Error err;

    if (json_unpack(json, "{ss sI ss s?s s?o s?s s?i s?b s?o s?s s?b s?s}", "name", &out->name,
                    "origin", &origin, "type", &type, "option", &out->option_name, "from", &from,
                    "standing", &standing, "key", &key_place, "pinned", &is_pinned, "inferred",
                    &inferred, "declared", &declared, "vague", &is_vague, "initial", &initial) != 0)
        return false;
    out->name = arena_text(arena, out->name);
    out->option_name = arena_optional_text(arena, out->option_name);
    out->key_place = (unsigned)key_place;
    out->is_pinned = is_pinned;
    out->is_vague = is_vague;
    out->is_declared = declared != NULL;
    out->is_copied = json_is_integer(json_object_get(json, "copied"));
    out->sent_as = (uint32_t)json_integer_value(json_object_get(json, "copied"));
    return out->name[0] != '\0' && parse_origin(origin, &out->origin) &&
           parse_slice(from, arena, &out->source_name) &&
           parse_standing(standing, &out->standing) &&
           type_parse_nested(type, arena, &out->type, &err) && key_place >= 0 &&
           (key_place == 0 || (type_is_primitive(out->type) && out->standing < STANDING_KEPT)) &&
           (declared == NULL || type_parse_nested(declared, arena, &out->source_type, &err)) &&
           (initial == NULL || parse_initial(initial, arena, out)) &&
           (inferred == NULL || parse_form(inferred, arena, out));
}

static bool repeats_an_earlier(const Edition *edition, const EditionColumn *column)
{
    for (const EditionColumn *other = edition->columns; other < column; other++)
        if (other->origin == column->origin || text_equal(other->name, column->name) ||
            (column->key_place > 0 && other->key_place == column->key_place))
            return true;
    return false;
}

static bool parse_columns(const json_t *json, Edition *edition)
{
    Arena *arena = &edition->base.arena;

    if (!json_is_array(json) || json_array_size(json) > LEAVES_MAX)
        return false;
    edition->count = edition->capacity = json_array_size(json);
    edition->columns = ARENA_ARRAY(arena, EditionColumn, edition->count);
    for (size_t i = 0; i < edition->count; i++) {
        EditionColumn *column = &edition->columns[i];

        if (!parse_column(json_array_get(json, i), arena, column) ||
            repeats_an_earlier(edition, column))
            return false;
        edition->key_count += column->key_place > 0;
    }
    return edition->is_settled ? edition->count > 0 : edition->key_count == 0;
}

static bool parse_former_names(const json_t *json, Edition *edition)
{
    for (size_t i = 0; i < json_array_size(json); i++) {
        const json_t *entry = json_array_get(json, i);
        FormerName former;

        if (!parse_slice(json_array_get(entry, 0), &edition->base.arena, &former.name) ||
            !parse_origin(json_integer_value(json_array_get(entry, 1)), &former.origin))
            return false;
        edition_add_former(edition, former.name, former.origin);
    }
    return json_is_array(json);
}

/* What a damaged note said, the next shape says again. */
static void parse_notes(const char *text, Edition *edition)
{
    SourceColumns notes;
    Error err;

    if (text == NULL || !source_columns_parse(text, &edition->base.arena, &notes, &err))
        return;
    for (size_t i = 0; i < edition->count; i++) {
        EditionColumn *column = &edition->columns[i];
        const SourceColumn *note = source_columns_find(notes, column->name, i);

        if (note != NULL && column->is_declared)
            edition_set_shown(edition, column, note);
    }
}

static bool parse_copy(const json_t *root, Edition *edition)
{
    CopyRecord record;

    if (json_integer_value(json_object_get(root, "version")) != DESCRIPTION_VERSION_WITH_COPY)
        return true;
    if (!copy_record_parse(json_string_value(json_object_get(root, "copy")), &edition->base.arena,
                           &record))
        return false;
    edition_set_copy(edition, &record);
    edition->copy.is_repeated = json_is_true(json_object_get(root, "repeats-copy"));
    return edition->copy.database != DATABASE_UNKNOWN;
}

static json_t *load(SourceDescription description)
{
    return json_loads(description.table, JSON_ALLOW_NUL, NULL);
}

/* It borrows from `root`. */
static bool parse_address(json_t *root, TableAddress *out)
{
    return json_unpack(root, ADDRESS_LAYOUT, "schema", &out->space, "name", &out->name, "topic",
                       &out->topic) == 0;
}

bool follower_read_address(SourceDescription description, Arena *arena, TableAddress *out)
{
    json_t *root = load(description);
    bool ok = parse_address(root, out);

    if (ok)
        *out = (TableAddress){arena_text(arena, out->space), arena_text(arena, out->name),
                              arena_text(arena, out->topic)};
    json_decref(root);
    return ok;
}

static Edition *parse_edition(size_t index, json_t *root, const char *notes)
{
    TableAddress address;
    Error err;

    if (!parse_address(root, &address))
        return NULL;
    Edition *edition = edition_create(index, address);

    edition->is_settled = json_is_true(json_object_get(root, "settled"));
    if (parse_copy(root, edition) && parse_columns(json_object_get(root, "columns"), edition) &&
        parse_former_names(json_object_get(root, "former-names"), edition)) {
        parse_notes(notes, edition);
        parse_notes(json_string_value(json_object_get(root, "unshown")), edition);
        if (edition_finish(edition, &err))
            return edition;
    }
    edition_release(edition);
    return NULL;
}

bool edition_parse(size_t index, SourceDescription description, Edition **out, Error *err)
{
    json_t *root = load(description);
    json_int_t version = json_integer_value(json_object_get(root, "version"));

    *out = version == DESCRIPTION_VERSION || version == DESCRIPTION_VERSION_WITH_COPY
               ? parse_edition(index, root, description.columns)
               : NULL;
    json_decref(root);
    if (*out != NULL)
        return true;
    if (version > DESCRIPTION_VERSION_WITH_COPY)
        return source_description_refuse_newer(err);
    error_set(err, ERROR_DECISION, "the lake's description of it is damaged");
    return error_hint(err, "take the table out of the lake " HOW_TO_TAKE_OUT);
}
