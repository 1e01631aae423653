#include "source/kafka/follower/edition.h"

#include <xxhash.h>

#include "base/text.h"
#include "source/kafka/follower/description.h"
#include "source/kafka/follower/inheritance.h"
#include "source/kafka/follower/names.h"

Edition *edition_create(size_t index, TableAddress address)
{
    Edition *edition = source_table_create(sizeof *edition);
    SourceTable *base = &edition->base;

    base->index = index;
    base->is_log_only = true;
    base->space = arena_text(&base->arena, address.space);
    base->name = arena_text(&base->arena, address.name);
    base->label = arena_printf(&base->arena, "%s.%s", address.space, address.name);
    base->identity = edition->topic = arena_text(&base->arena, address.topic);
    return edition;
}

void edition_release(const Edition *edition)
{
    source_table_release(edition ? &edition->base : NULL);
}

void edition_set_shown(Edition *edition, EditionColumn *column, const SourceColumn *shown)
{
    Arena *arena = &edition->base.arena;
    const char **labels = ARENA_ARRAY(arena, const char *, shown->labels.count);

    for (size_t i = 0; i < shown->labels.count; i++)
        labels[i] = arena_text(arena, shown->labels.items[i]);
    column->shown = (SourceColumn){
        .type_schema = arena_optional_text(arena, shown->type_schema),
        .type_name = arena_optional_text(arena, shown->type_name),
        .category = shown->category,
        .is_array = shown->is_array,
        .modifier = shown->modifier,
        .labels = {labels, shown->labels.count},
    };
}

void edition_set_copy(Edition *edition, const CopyRecord *record)
{
    edition->copy.record = copy_record_keep(record, &edition->base.arena);
    edition->copy.database = cutoff_database(record->position);
}

static void copy_column(Edition *edition, const EditionColumn *from, EditionColumn *out)
{
    Arena *arena = &edition->base.arena;

    *out = *from;
    out->name = arena_text(arena, from->name);
    out->source_name = arena_slice(arena, from->source_name);
    out->option_name = arena_optional_text(arena, from->option_name);
    out->type = type_copy(from->type, arena);
    out->source_type = type_copy(from->source_type, arena);
    out->initial = arena_slice(arena, from->initial);
    edition_set_shown(edition, out, &from->shown);
    if (from->form != NULL) {
        out->form = ARENA_NEW(arena, Form);
        *out->form = form_copy(from->form, arena);
    }
}

Edition *edition_copy(const Edition *edition)
{
    Edition *copy = edition_create(edition->base.index, edition_address(edition));

    if (edition->copy.record.position != NULL)
        edition_set_copy(copy, &edition->copy.record);
    copy->copy.is_repeated = edition->copy.is_repeated;
    copy->is_settled = edition->is_settled;
    copy->key_count = edition->key_count;
    copy->count = copy->capacity = edition->count;
    copy->columns = ARENA_ARRAY(&copy->base.arena, EditionColumn, edition->count);
    for (size_t i = 0; i < edition->count; i++)
        copy_column(copy, &edition->columns[i], &copy->columns[i]);
    for (size_t i = 0; i < edition->former_count; i++)
        edition_add_former(copy, edition->former_names[i].name, edition->former_names[i].origin);
    return copy;
}

size_t edition_find(const Edition *edition, Slice source_name, size_t guess)
{
    for (size_t step = 0; step < edition->count; step++, guess++) {
        if (guess >= edition->count)
            guess = 0;
        const EditionColumn *column = &edition->columns[guess];

        if (slice_equal(column->source_name, source_name) && column->standing != STANDING_RETIRED)
            return guess;
    }
    return NO_COLUMN;
}

size_t edition_find_origin(const Edition *edition, uint32_t origin)
{
    for (size_t i = 0; i < edition->count; i++)
        if (edition->columns[i].origin == origin)
            return i;
    return NO_COLUMN;
}

const FormerName *edition_find_former(const Edition *edition, Slice source_name)
{
    for (size_t i = edition->former_count; i-- > 0;)
        if (slice_equal(edition->former_names[i].name, source_name))
            return &edition->former_names[i];
    return NULL;
}

static size_t find_renamed(const Edition *edition, Slice source_name)
{
    const FormerName *former = edition_find_former(edition, source_name);

    return former != NULL ? edition_find_origin(edition, former->origin) : NO_COLUMN;
}

size_t edition_find_ever(const Edition *edition, Slice source_name, size_t guess)
{
    size_t index = edition_find(edition, source_name, guess);

    return index != NO_COLUMN ? index : find_renamed(edition, source_name);
}

bool edition_column_knows_more(const EditionColumn *column, const ShapeField *field)
{
    return (field->is_vague || column->is_vague) && field->shown.type_name != NULL &&
           text_equal(column->shown.type_name, field->shown.type_name);
}

bool edition_column_takes(const Edition *edition, const EditionColumn *column,
                          const ShapeField *field)
{
    return column->is_pinned || edition_column_knows_more(column, field) ||
           cast_widens(field->type, column->type) || inheritance_knows(edition, column, field);
}

/* A name that a rename has freed may have gone to a new column since. A shape that lacks the
 * renamed one is from before both. */
static size_t find_by_names(const Edition *edition, const Shape *shape, size_t field)
{
    Slice name = slice_of_text(shape->fields[field].name);
    size_t index = edition_find(edition, name, field);
    size_t renamed = find_renamed(edition, name);

    if (renamed == NO_COLUMN || shape_has(shape, edition->columns[renamed].source_name))
        return index;
    if (index != NO_COLUMN && (edition->columns[renamed].standing != STANDING_LIVE ||
                               edition->columns[index].key_place > 0))
        return index;
    return renamed;
}

size_t edition_find_field(const Edition *edition, const Shape *shape, size_t field)
{
    size_t index = find_by_names(edition, shape, field);

    if (index == NO_COLUMN ||
        edition_column_takes(edition, &edition->columns[index], &shape->fields[field]))
        return index;
    for (size_t i = 0; i < edition->count; i++)
        if (slice_equal(edition->columns[i].source_name, edition->columns[index].source_name) &&
            edition_column_takes(edition, &edition->columns[i], &shape->fields[field]))
            return i;
    return index;
}

static void *make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 1;
    void *grown = arena_alloc(arena, *capacity, size);

    return count > 0 ? memcpy(grown, items, count * size) : grown;
}

static bool has_had_origin(const Edition *edition, uint32_t origin)
{
    for (size_t i = 0; i < edition->former_count; i++)
        if (edition->former_names[i].origin == origin)
            return true;
    return edition_find_origin(edition, origin) != NO_COLUMN;
}

/* An origin comes from the name. After a crash the partitions are read in another order, and a
 * count would then give a column the origin that the change log has stored for another. */
EditionColumn *edition_append(Edition *edition, Slice source_name)
{
    Arena *arena = &edition->base.arena;
    Slice name = arena_slice(arena, source_name);
    uint32_t origin = 0;

    for (uint64_t seed = 0; origin == 0 || has_had_origin(edition, origin); seed++)
        origin = (uint32_t)XXH3_64bits_withSeed(name.data, name.size, seed);
    edition->columns = make_room(arena, edition->columns, edition->count, &edition->capacity,
                                 sizeof(EditionColumn));
    edition->columns[edition->count] = (EditionColumn){.source_name = name, .origin = origin};
    return &edition->columns[edition->count++];
}

void edition_name(Edition *edition, EditionColumn *column, Slice wanted)
{
    Siblings siblings = {0};

    for (const EditionColumn *other = edition->columns; other < edition->columns + edition->count;
         other++)
        if (other != column)
            LIST_PUSH(&siblings, (Sibling){other->name, !type_is_primitive(other->type)});
    column->name =
        names_choose(wanted, !type_is_primitive(column->type), &siblings, &edition->base.arena);
    free(siblings.items);
}

void edition_add_former(Edition *edition, Slice source_name, uint32_t origin)
{
    Arena *arena = &edition->base.arena;

    if (edition->former_count == FORMER_NAMES_MAX) {
        edition->former_names++;
        edition->former_count--;
        edition->former_capacity--;
    }
    edition->former_names = make_room(arena, edition->former_names, edition->former_count,
                                      &edition->former_capacity, sizeof(FormerName));
    edition->former_names[edition->former_count++] =
        (FormerName){arena_slice(arena, source_name), origin};
}

/* The caller frees it. */
static void load_initial(const EditionColumn *column, Column *out)
{
    column_init(out, column->type);
    if (out->width > 0)
        column_append_fixed(out, column->initial.data, out->width);
    else
        column_append_bytes(out, column->initial);
}

Fit edition_set_initial(Edition *edition, EditionColumn *column, const Column *from)
{
    Column value;

    column_init(&value, column->type);
    Fit fit = cast_append(&value, from, 0);

    column->has_initial = type_is_primitive(value.type) && column_state(&value, 0) == VALUE_PRESENT;
    if (column->has_initial)
        column->initial = arena_slice(&edition->base.arena, column_bytes(&value, 0));
    column_free(&value);
    return column->has_initial ? fit : FIT_NONE;
}

void edition_set_type(Edition *edition, EditionColumn *column, Type type)
{
    Column initial = {0};

    if (column->has_initial)
        load_initial(column, &initial);
    column->type = type_copy(type, &edition->base.arena);
    if (column->has_initial)
        edition_set_initial(edition, column, &initial);
    column_free(&initial);
}

static void publish_column(Edition *edition, const EditionColumn *column)
{
    Schema *schema = &edition->base.schema;
    Column initial;

    schema->fields[schema->count++] = (Field){.name = column->name,
                                              .type = column->type,
                                              .required = column->key_place > 0,
                                              .is_key = column->key_place > 0,
                                              .origin = column->origin};
    if (!column->has_initial)
        return;
    load_initial(column, &initial);
    source_table_add_initial(&edition->base, column->origin, &initial, 0);
    column_free(&initial);
}

bool edition_finish(Edition *edition, Error *err)
{
    SourceTable *base = &edition->base;
    size_t leaves = 0;

    for (size_t i = 0; i < edition->count; i++)
        leaves += type_leaf_count(edition->columns[i].type);
    if (leaves > LEAVES_MAX)
        return form_refuse_leaves(err);
    base->schema.fields = ARENA_ARRAY(&base->arena, Field, edition->count);
    for (size_t i = 0; i < edition->count; i++)
        publish_column(edition, &edition->columns[i]);
    base->description = edition_describe(edition, &base->arena);
    return true;
}
