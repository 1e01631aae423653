/* The file's schema is walked along with the table's, so the table's bounds the recursion. */
#include "codec/parquet/file_schema.h"

#include "codec/parquet/schema_element.h"

typedef struct {
    Reader *input;
    size_t elements_left;
    Arena *arena;
    FileSchema *file;
    bool has_ids;
    LeafStep steps[TYPE_DEPTH_MAX]; /* to where the walk stands */
} Binder;

/* `leaf` is what all the leaves below have in common. */
static bool bind_value(Binder *binder, SchemaElement element, Type type, Leaf leaf, Error *err);

static bool corrupt(Error *err)
{
    return error_set(err, ERROR_FATAL, "the Parquet file's schema is corrupt");
}

static bool misfit(const Binder *binder, const Field *field, Error *err)
{
    char type[TYPE_TEXT_SIZE];

    if (binder->input->failed)
        return corrupt(err);
    return error_set(err, ERROR_FATAL,
                     "column \"%s\" (field id %d) of the Parquet file cannot be read as %s",
                     field->name, field->id, type_format(field->type, type));
}

static SchemaElement next_element(Binder *binder)
{
    if (binder->elements_left == 0) {
        reader_fail(binder->input);
        return (SchemaElement){0};
    }
    SchemaElement element = schema_element_read(binder->input);

    binder->elements_left--;
    if (element.repetition > REPETITION_REPEATED)
        reader_fail(binder->input);
    return element;
}

static bool is_column(const SchemaElement *element)
{
    return element->has_type && element->child_count == 0;
}

/* Elements come depth first, so counting those still owed finds the end with no recursion. */
static void skip_subtree(Binder *binder, SchemaElement element)
{
    for (uint64_t owed = 0; !binder->input->failed; owed--, element = next_element(binder)) {
        binder->file->column_count += is_column(&element);
        owed += element.child_count;
        if (owed == 0)
            return;
    }
}

/* By the format's rules for old files, a repeated group of these names is itself the element. */
static bool names_a_struct(Slice name)
{
    Slice suffix = slice_of_text("_tuple");

    return slice_is(name, "array") ||
           (name.size >= suffix.size &&
            slice_equal(slice_make(name.data + name.size - suffix.size, suffix.size), suffix));
}

static Type spine_of(Type type, const LeafStep *steps, Arena *arena)
{
    if (!type_is_nested(type))
        return type;
    if (type.is_list)
        return type_list_of(spine_of(type_element(type), steps + 1, arena), arena);
    const Field *member = &type.members->fields[steps->member];
    Schema *members = ARENA_NEW(arena, Schema);

    *members = (Schema){ARENA_NEW(arena, Field), 1};
    members->fields[0] = (Field){.name = "", .type = spine_of(member->type, steps + 1, arena)};
    return type_struct_of(members);
}

static bool bind_primitive(Binder *binder, const SchemaElement *element, Type type, Leaf leaf,
                           Error *err)
{
    FileSchema *file = binder->file;

    if (!is_column(element) || !conversion_choose(&element->type, type, &leaf.conversion))
        return misfit(binder, leaf.field, err);
    if (leaf.depth > 0)
        leaf.steps = memcpy(ARENA_ARRAY(binder->arena, LeafStep, leaf.depth), binder->steps,
                            leaf.depth * sizeof(LeafStep));
    leaf.spine = spine_of(leaf.field->type, binder->steps, binder->arena);
    leaf.physical = element->type.physical;
    leaf.column = file->column_count++;
    file->leaves[file->leaf_count++] = leaf;
    return true;
}

/* A list is a LIST group of a repeated group of the element. Old files leave out the inner group,
 * or both, and repeat the element itself. */
static bool bind_list(Binder *binder, SchemaElement element, Type type, Leaf leaf, Error *err)
{
    bool has_inner_group = false;

    if (element.repetition != REPETITION_REPEATED) {
        if (element.type.logical != LOGICAL_LIST || element.child_count != 1)
            return misfit(binder, leaf.field, err);
        element = next_element(binder);
        if (element.repetition != REPETITION_REPEATED)
            return misfit(binder, leaf.field, err);
        has_inner_group = element.child_count == 1 && !names_a_struct(element.name);
    }
    if (has_inner_group)
        element = next_element(binder);
    else
        element.repetition = REPETITION_REQUIRED;
    binder->steps[leaf.depth++] = (LeafStep){.definition = (uint8_t)leaf.definition_max++,
                                             .repetition = (uint8_t)++leaf.repetition_max};
    return bind_value(binder, element, type_element(type), leaf, err);
}

/* Files mostly keep the table's order, so the search starts after the last field found. Returns the
 * schema's count if there is none. */
static size_t find_field(const Schema *schema, const SchemaElement *element, size_t start)
{
    for (size_t i = 0; element->has_id && i < schema->count; i++)
        if (schema->fields[(start + i) % schema->count].id == element->id)
            return (start + i) % schema->count;
    return schema->count;
}

/* The children of a struct, or of the root if `leaf` has no field yet. */
static bool bind_children(Binder *binder, size_t count, const Schema *schema, Leaf leaf,
                          bool *is_found, Error *err)
{
    bool is_root = leaf.field == NULL;
    size_t start = 0;

    for (size_t i = 0; i < count && !binder->input->failed; i++) {
        SchemaElement child = next_element(binder);
        size_t at = find_field(schema, &child, start);

        binder->has_ids |= child.has_id;
        if (at == schema->count || binder->input->failed) {
            skip_subtree(binder, child);
            continue;
        }
        if (is_found[at])
            return error_set(err, ERROR_FATAL, "the Parquet file has two columns with field id %d",
                             child.id);
        is_found[at] = true;
        start = at + 1;
        if (is_root)
            leaf.field = &schema->fields[at];
        else
            binder->steps[leaf.depth - 1].member = (uint32_t)at;
        if (!bind_value(binder, child, schema->fields[at].type, leaf, err))
            return false;
    }
    return true;
}

/* Only a member's levels tell a struct from NULL, so the file must have one of ours. */
static bool bind_struct(Binder *binder, const SchemaElement *element, Type type, Leaf leaf,
                        Error *err)
{
    size_t leaves_before = binder->file->leaf_count;

    if (element->type.logical != LOGICAL_NONE)
        return misfit(binder, leaf.field, err);
    binder->steps[leaf.depth++] = (LeafStep){.definition = (uint8_t)leaf.definition_max};
    return bind_children(binder, element->child_count, type.members, leaf,
                         ARENA_ARRAY(binder->arena, bool, type.members->count), err) &&
           (binder->file->leaf_count > leaves_before || misfit(binder, leaf.field, err));
}

static bool bind_value(Binder *binder, SchemaElement element, Type type, Leaf leaf, Error *err)
{
    CHECK(leaf.depth < TYPE_DEPTH_MAX || type_is_primitive(type));
    leaf.definition_max += element.repetition == REPETITION_OPTIONAL;
    if (type.is_list)
        return bind_list(binder, element, type, leaf, err);
    if (element.repetition == REPETITION_REPEATED)
        return misfit(binder, leaf.field, err);
    return type.kind == TYPE_STRUCT ? bind_struct(binder, &element, type, leaf, err)
                                    : bind_primitive(binder, &element, type, leaf, err);
}

static bool check_required(const Schema *schema, const bool *is_found, Error *err)
{
    for (size_t i = 0; i < schema->count; i++) {
        if (schema->fields[i].required && !is_found[i])
            return error_set(err, ERROR_FATAL,
                             "the Parquet file lacks the required column \"%s\" (field id %d)",
                             schema->fields[i].name, schema->fields[i].id);
    }
    return true;
}

bool file_schema_read(ThriftReader *elements, const Schema *schema, Arena *arena, FileSchema *out,
                      Error *err)
{
    Binder binder = {elements->input, thrift_get_struct_list(elements), arena, .file = out};
    bool *is_found = ARENA_ARRAY(arena, bool, schema->count);

    *out = (FileSchema){.leaves = ARENA_ARRAY(arena, Leaf, schema_leaf_count(schema))};
    if (binder.elements_left == 0)
        return error_set(err, ERROR_FATAL, "the Parquet file has no schema");
    SchemaElement root = schema_element_read(binder.input);

    binder.elements_left--;
    if (!bind_children(&binder, root.child_count, schema, (Leaf){0}, is_found, err))
        return false;
    if (binder.input->failed || binder.elements_left > 0)
        return corrupt(err);
    /* Every column would read as NULL. */
    if (!binder.has_ids && root.child_count > 0) {
        error_format(err, ERROR_FATAL, "the Parquet file has no field ids");
        return error_hint(err, "rewrite it with an engine that knows Iceberg, such as by Spark's "
                               "rewrite_data_files");
    }
    return check_required(schema, is_found, err);
}

/* `*unclaimed` counts the elements that no group has yet named as its children. */
static Outline read_outline(Reader *input, size_t *unclaimed, unsigned depth, Arena *arena)
{
    SchemaElement element = schema_element_read(input);

    if (element.child_count > *unclaimed || depth > OUTLINE_DEPTH_MAX)
        reader_fail(input);
    if (input->failed)
        return (Outline){0};
    Outline *children = ARENA_ARRAY(arena, Outline, element.child_count);

    *unclaimed -= element.child_count;
    for (size_t i = 0; i < element.child_count && !input->failed; i++)
        children[i] = read_outline(input, unclaimed, depth + 1, arena);
    return (Outline){arena_slice_text(arena, element.name), element.has_id, element.id, children,
                     element.child_count};
}

bool file_schema_outline(ThriftReader *elements, Arena *arena, Outline *out, Error *err)
{
    size_t count = thrift_get_struct_list(elements);

    if (count == 0)
        return error_set(err, ERROR_FATAL, "the Parquet file has no schema");
    size_t unclaimed = count - 1;

    *out = read_outline(elements->input, &unclaimed, 0, arena);
    return (!elements->input->failed && unclaimed == 0) || corrupt(err);
}
