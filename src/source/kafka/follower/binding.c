#include "source/kafka/follower/binding.h"

#include <xxhash.h>

#include "row/column_number.h"
#include "source/kafka/follower/inheritance.h"
#include "source/kafka/follower/spelling.h"
#include "source/kafka/follower/untyped.h"

/* The `detail` of a field whose values are of another type or form than their column's. */
typedef struct {
    const ShapeField *field;
    const EditionColumn *column;
    Speller *speller; /* NULL for a cast */
    Column value;
} Conversion;

static Fit read_and_cast(const ShapeField *field, const Datum *datum, Column *out)
{
    Conversion *conversion = (Conversion *)field->detail;

    column_truncate(&conversion->value, 0);
    Fit read = conversion->field->read(conversion->field, datum, &conversion->value);
    Fit cast =
        conversion->speller != NULL
            ? spelling_append(conversion->speller, conversion->column, out, &conversion->value)
            : cast_append(out, &conversion->value, 0);

    return MAX_OF(read, cast);
}

static Fit read_initial(const ShapeField *field, const Datum *datum, Column *out)
{
    (void)datum;
    column_append_from(out, field->detail, 0);
    return FIT_EXACT;
}

static void set_reader(Binding *binding, Feed *feed, ValueReader *read, const void *detail)
{
    ShapeField *field = ARENA_NEW(&binding->arena, ShapeField);

    field->detail = detail;
    feed->field = field;
    feed->read = read;
}

static const ShapeField *inform(Binding *binding, const ShapeField *field,
                                const EditionColumn *column)
{
    ShapeField *copy = ARENA_NEW(&binding->arena, ShapeField);

    *copy = *field;
    copy->type = column->source_type;
    copy->shown = column->shown;
    return copy;
}

static void add_declared(Binding *binding, const ShapeField *field, size_t index)
{
    Feed *feed = &binding->feeds[binding->count++];

    *feed = (Feed){slice_of_text(field->name), index, .has_default = field->has_default};
    if (index == NO_COLUMN)
        return;
    const EditionColumn *column = &binding->edition->columns[index];

    feed->field = edition_column_knows_more(column, field) ? inform(binding, field, column) : field;
    feed->read = field->read;
    Speller *speller = inheritance_knows(binding->edition, column, field)
                           ? spelling_find(binding->edition, column, field)
                           : NULL;

    if (speller == NULL && type_equal(feed->field->type, column->type))
        return;
    Conversion *conversion = ARENA_NEW(&binding->arena, Conversion);

    *conversion = (Conversion){feed->field, column, .speller = speller};
    column_init(&conversion->value, feed->field->type);
    LIST_PUSH(&binding->scratch, &conversion->value);
    set_reader(binding, feed, read_and_cast, conversion);
}

static Fit read_unsigned(const ShapeField *field, const Datum *datum, Column *out)
{
    if (datum->kind != DATUM_INTEGER)
        return untyped_read(field, datum, out);
    column_append_whole(out, (uint64_t)datum->integer);
    return FIT_EXACT;
}

static void add_untyped(Binding *binding, Slice name, size_t index)
{
    const EditionColumn *column = &binding->edition->columns[index];
    Untyped *untyped = ARENA_NEW(&binding->arena, Untyped);
    Feed *feed = &binding->feeds[binding->count++];
    Form *form = column->form;

    /* A bare key may be the text of a value of any type. */
    *feed = (Feed){name, index, .form = binding->part == PART_BARE_KEY ? NULL : form};
    if (form == NULL) {
        form = ARENA_NEW(&binding->arena, Form);
        *form = form_of_type(column->type, &binding->arena);
    }
    *untyped = (Untyped){form, feed->form != NULL, binding->placeholder};
    bool is_unsigned = column->is_copied && spelling_may_be_unsigned(binding->edition, column);

    set_reader(binding, feed, is_unsigned ? read_unsigned : untyped_read, untyped);
    if (binding->unreadable == NULL && spelling_needs_schema(binding->edition, column))
        binding->unreadable = column;
}

static bool is_fed(const Binding *binding, size_t column)
{
    return column != NO_COLUMN &&
           (binding->part == PART_ROW || binding->edition->columns[column].key_place > 0);
}

static void add_bare_key(Binding *binding)
{
    const Edition *edition = binding->edition;

    for (size_t i = 0; edition->key_count == 1 && i < edition->count; i++) {
        if (edition->columns[i].key_place == 0)
            continue;
        if (binding->shape != NULL && binding->shape->count == 1)
            add_declared(binding, binding->shape->fields, i);
        else
            add_untyped(binding, (Slice){0}, i);
    }
}

static void add_shape(Binding *binding)
{
    for (size_t i = 0; i < binding->shape->count; i++) {
        size_t column = edition_find_field(binding->edition, binding->shape, i);

        add_declared(binding, &binding->shape->fields[i],
                     is_fed(binding, column) ? column : NO_COLUMN);
    }
}

static void add_columns(Binding *binding)
{
    const Edition *edition = binding->edition;

    for (size_t i = 0; i < edition->count; i++)
        if (edition->columns[i].standing != STANDING_RETIRED && is_fed(binding, i))
            add_untyped(binding, edition->columns[i].source_name, i);
    for (size_t i = 0; i < edition->former_count; i++) {
        size_t column = edition_find_ever(edition, edition->former_names[i].name, 0);

        if (is_fed(binding, column))
            add_untyped(binding, edition->former_names[i].name, column);
    }
}

/* The slot that has the name, or else the empty one where it would go. */
static uint32_t *find_slot(const Binding *binding, Slice name)
{
    size_t at = XXH3_64bits(name.data, name.size) & binding->slot_mask;

    while (binding->slots[at] != 0 &&
           !slice_equal(binding->feeds[binding->slots[at] - 1].name, name))
        at = (at + 1) & binding->slot_mask;
    return &binding->slots[at];
}

static void index_feeds(Binding *binding)
{
    size_t size = 1;

    while (size <= 2 * binding->count)
        size *= 2;
    binding->slots = ARENA_ARRAY(&binding->arena, uint32_t, size);
    binding->slot_mask = size - 1;
    for (size_t i = 0; i < binding->count; i++) {
        *find_slot(binding, binding->feeds[i].name) = (uint32_t)i + 1;
        binding->feeds[i].next = (i + 1) % binding->count;
        binding->feeds[i].part = binding->part;
    }
}

static void give_initials(Binding *binding)
{
    static const Datum anything = {.kind = DATUM_BOOLEAN, .span = 1};
    const Edition *edition = binding->edition;

    for (size_t i = 0; i < edition->count; i++) {
        const Column *initial = source_table_initial(&edition->base, edition->columns[i].origin);

        if (initial == NULL)
            continue;
        Feed *feed = ARENA_NEW(&binding->arena, Feed);

        set_reader(binding, feed, read_initial, initial);
        binding->blank[i] = (Cell){&anything, feed};
    }
}

static Binding *create(const Bindings *bindings, const Shape *shape, MessagePart part)
{
    const Edition *edition = bindings->edition;
    Binding *binding = NEW(Binding);
    size_t count_max = (shape ? shape->count : 0) + edition->count + edition->former_count;

    *binding = (Binding){shape, part, .edition = edition, .placeholder = bindings->placeholder};
    binding->feeds = ARENA_ARRAY(&binding->arena, Feed, count_max);
    binding->blank = ARENA_ARRAY(&binding->arena, Cell, edition->count);
    if (part == PART_BARE_KEY)
        add_bare_key(binding);
    else if (shape != NULL)
        add_shape(binding);
    else
        add_columns(binding);
    index_feeds(binding);
    if (shape != NULL && bindings->gives_initials)
        give_initials(binding);
    return binding;
}

static void destroy(Binding *binding)
{
    if (binding == NULL)
        return;
    for (size_t i = 0; i < binding->scratch.count; i++)
        column_free(binding->scratch.items[i]);
    free(binding->scratch.items);
    arena_free(&binding->arena);
    free(binding);
}

static bool is_for(const Binding *binding, const Shape *shape, MessagePart part)
{
    return binding != NULL && binding->shape == shape && binding->part == part;
}

Binding *bindings_get(Bindings *bindings, const Shape *shape, MessagePart part)
{
    Binding **recent = bindings->recent;
    size_t at = 0;

    while (at < BINDINGS_MAX - 1 && !is_for(recent[at], shape, part))
        at++;
    Binding *binding = recent[at];

    if (UNLIKELY(!is_for(binding, shape, part))) {
        destroy(binding);
        binding = create(bindings, shape, part);
    }
    for (; at > 0; at--)
        recent[at] = recent[at - 1];
    return recent[0] = binding;
}

void bindings_clear(Bindings *bindings)
{
    for (size_t i = 0; i < BINDINGS_MAX; i++) {
        destroy(bindings->recent[i]);
        bindings->recent[i] = NULL;
    }
}

static bool is_placeholder(const Binding *binding, const Datum *datum)
{
    return binding->placeholder != NULL && placeholder_matches(binding->placeholder, datum);
}

static bool wants_column(const Bindings *bindings, const Binding *binding, const Datum *member)
{
    if (binding->shape != NULL || binding->part != PART_ROW)
        return false;
    for (size_t i = 0; i < bindings->pinned_names.count; i++)
        if (slice_is(member->name, bindings->pinned_names.items[i]))
            return true;
    return form_is_told_by(member) && !is_placeholder(binding, member);
}

bool binding_gather(const Bindings *bindings, Binding *binding, const Datum *object, Cell *cells)
{
    size_t *expected = &binding->first;
    bool fits = true;

    DATUM_FOR_EACH(member, object)
    {
        Feed *feed = &binding->feeds[*expected];

        if (UNLIKELY(binding->count == 0 || !slice_equal(feed->name, member->name))) {
            uint32_t slot = *find_slot(binding, member->name);

            if (slot == 0) {
                fits = fits && !wants_column(bindings, binding, member);
                continue;
            }
            *expected = slot - 1;
            feed = &binding->feeds[slot - 1];
        }
        expected = &feed->next;
        if (UNLIKELY(feed->column == NO_COLUMN))
            continue;
        cells[feed->column] = (Cell){member, feed};
        if (feed->form != NULL && UNLIKELY(form_lacks(feed->form, member)))
            fits = fits && is_placeholder(binding, member);
    }
    return fits;
}
