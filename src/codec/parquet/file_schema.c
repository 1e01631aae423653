/* The numbers in the switches are the field ids of parquet.thrift. */
#include "codec/parquet/file_schema.h"

enum {
    NOT_GIVEN = -1,
    LOGICAL_OTHER = INT16_MAX, /* for the meanings that none of our types has */
    CONVERTED_UINT_8 = 11,
    CONVERTED_INT_8 = 15,
    CONVERTED_INT_64 = 18,
    LIST_ELEMENTS_MAX = 3, /* the list, the repeated group and the element */
};

typedef struct {
    Slice name;
    bool has_type;
    bool has_id;
    int32_t id;
    Repetition repetition;
    uint32_t child_count;
    StoredType type;
} Element;

/* A child of the root with all that is below it, of which only the first elements are kept. */
typedef struct {
    Element elements[LIST_ELEMENTS_MAX];
    size_t element_count;
    size_t column_count;
} Subtree;

static TimeUnit read_unit(ThriftReader choice)
{
    int unit = 0;

    while (thrift_next(&choice)) {
        unit = choice.id;
        thrift_skip(&choice);
    }
    return (TimeUnit)unit;
}

static void read_logical_detail(ThriftReader fields, StoredType *type)
{
    bool has_unit = type->logical == LOGICAL_TIME || type->logical == LOGICAL_TIMESTAMP;

    while (thrift_next(&fields)) {
        if (type->logical == LOGICAL_DECIMAL && fields.id == 1)
            type->scale = thrift_get_i32(&fields);
        else if (type->logical == LOGICAL_DECIMAL && fields.id == 2)
            type->precision = thrift_get_i32(&fields);
        else if (type->logical == LOGICAL_INTEGER && fields.id == 2)
            type->is_unsigned = !thrift_get_bool(&fields);
        else if (has_unit && fields.id == 2)
            type->unit = read_unit(thrift_get_struct(&fields));
        else
            thrift_skip(&fields);
    }
}

static void read_logical(ThriftReader choice, StoredType *type)
{
    while (thrift_next(&choice)) {
        type->logical = (LogicalType)choice.id;
        read_logical_detail(thrift_get_struct(&choice), type);
    }
}

static LogicalType logical_of_converted(int32_t converted)
{
    switch (converted) {
    case NOT_GIVEN:
        return LOGICAL_NONE;
    case CONVERTED_LIST:
        return LOGICAL_LIST;
    case CONVERTED_DECIMAL:
        return LOGICAL_DECIMAL;
    case CONVERTED_DATE:
        return LOGICAL_DATE;
    case CONVERTED_TIME_MILLIS:
    case CONVERTED_TIME_MICROS:
        return LOGICAL_TIME;
    case CONVERTED_TIMESTAMP_MILLIS:
    case CONVERTED_TIMESTAMP_MICROS:
        return LOGICAL_TIMESTAMP;
    default:
        return converted >= CONVERTED_UINT_8 && converted <= CONVERTED_INT_64 ? LOGICAL_INTEGER
                                                                              : LOGICAL_OTHER;
    }
}

static void apply_converted(int32_t converted, StoredType *type)
{
    bool is_millis = converted == CONVERTED_TIME_MILLIS || converted == CONVERTED_TIMESTAMP_MILLIS;

    type->logical = logical_of_converted(converted);
    type->unit = is_millis ? UNIT_MILLIS : UNIT_MICROS;
    type->is_unsigned = converted >= CONVERTED_UINT_8 && converted < CONVERTED_INT_8;
}

static Element read_element(Reader *input)
{
    ThriftReader fields = thrift_fields(input);
    int32_t converted = NOT_GIVEN;
    Element element = {0};

    while (thrift_next(&fields)) {
        switch (fields.id) {
        case 1:
            element.has_type = true;
            element.type.physical = (PhysicalType)thrift_get_u31(&fields);
            break;
        case 2:
            element.type.length = thrift_get_i32(&fields);
            break;
        case 3:
            element.repetition = (Repetition)thrift_get_u31(&fields);
            break;
        case 4:
            element.name = thrift_get_binary(&fields);
            break;
        case 5:
            element.child_count = thrift_get_u31(&fields);
            break;
        case 6:
            converted = thrift_get_i32(&fields);
            break;
        case 7:
            element.type.scale = thrift_get_i32(&fields);
            break;
        case 8:
            element.type.precision = thrift_get_i32(&fields);
            break;
        case 9:
            element.has_id = true;
            element.id = thrift_get_i32(&fields);
            break;
        case 10:
            read_logical(thrift_get_struct(&fields), &element.type);
            break;
        default:
            thrift_skip(&fields);
        }
    }
    if (element.type.logical == LOGICAL_NONE)
        apply_converted(converted, &element.type);
    return element;
}

static bool is_column(const Element *element)
{
    return element->has_type && element->child_count == 0;
}

/* Elements come depth first, so counting those still owed finds the end with no recursion. */
static Subtree read_subtree(Reader *input, size_t *elements_left)
{
    Subtree tree = {0};
    uint64_t owed = 1;

    for (; owed > 0 && *elements_left > 0 && !input->failed; owed--, (*elements_left)--) {
        Element element = read_element(input);

        if (element.repetition > REPETITION_REPEATED)
            reader_fail(input);
        if (tree.element_count < LIST_ELEMENTS_MAX)
            tree.elements[tree.element_count] = element;
        tree.element_count++;
        tree.column_count += is_column(&element);
        owed += element.child_count;
    }
    if (owed > 0)
        reader_fail(input);
    return tree;
}

/* By the format's rules for old files, a repeated group of these names is itself the element. */
static bool names_a_struct(Slice name)
{
    Slice suffix = slice_of_text("_tuple");

    return slice_is(name, "array") ||
           (name.size >= suffix.size &&
            slice_equal(slice_make(name.data + name.size - suffix.size, suffix.size), suffix));
}

static bool is_repeated(const Element *element)
{
    return element->repetition == REPETITION_REPEATED;
}

/* A list is a repeated column, perhaps in a LIST group, or such a group of a repeated group of a
 * column. */
static bool has_shape(const Subtree *tree, bool is_list)
{
    const Element *elements = tree->elements;

    if (tree->column_count != 1 || tree->element_count > LIST_ELEMENTS_MAX)
        return false;
    if (tree->element_count == 1)
        return is_repeated(&elements[0]) == is_list;
    if (!is_list || elements[0].type.logical != LOGICAL_LIST || elements[0].child_count != 1 ||
        is_repeated(&elements[0]) || !is_repeated(&elements[1]))
        return false;
    return tree->element_count == 2 ||
           (!is_repeated(&elements[2]) && !names_a_struct(elements[1].name));
}

static bool bind_leaf(const Subtree *tree, Leaf *leaf)
{
    Type type = leaf->field->type;

    if (!has_shape(tree, type.is_list))
        return false;
    const StoredType *stored = &tree->elements[tree->element_count - 1].type;

    for (size_t i = 0; i < tree->element_count; i++) {
        leaf->definition_max += tree->elements[i].repetition != REPETITION_REQUIRED;
        if (is_repeated(&tree->elements[i]))
            leaf->element_definition = leaf->definition_max;
    }
    leaf->physical = stored->physical;
    return conversion_choose(stored, type_element(type), &leaf->conversion);
}

/* Files mostly keep the table's order, so the search starts after the last field found. */
static const Field *find_field(const Schema *schema, const FileSchema *file, int32_t id)
{
    size_t start = 0;

    if (file->leaf_count > 0)
        start = (size_t)(file->leaves[file->leaf_count - 1].field - schema->fields) + 1;
    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[(start + i) % schema->count];

        if (field->id == id)
            return field;
    }
    return NULL;
}

static bool bind_subtree(const Subtree *tree, const Schema *schema, bool *is_found,
                         FileSchema *file, Error *err)
{
    const Element *top = &tree->elements[0];
    Leaf leaf = {.field = top->has_id ? find_field(schema, file, top->id) : NULL,
                 .column = file->column_count};
    char type[TYPE_TEXT_SIZE];

    file->column_count += tree->column_count;
    if (leaf.field == NULL)
        return true;
    if (is_found[leaf.field - schema->fields])
        return error_set(err, ERROR_FATAL, "the Parquet file has two columns with field id %d",
                         top->id);
    if (!bind_leaf(tree, &leaf))
        return error_set(err, ERROR_FATAL,
                         "column \"%s\" (field id %d) of the Parquet file cannot be read as %s",
                         leaf.field->name, top->id, type_format(leaf.field->type, type));
    is_found[leaf.field - schema->fields] = true;
    file->leaves[file->leaf_count++] = leaf;
    return true;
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
    Reader *input = elements->input;
    size_t left = thrift_get_struct_list(elements);
    bool *is_found = ARENA_ARRAY(arena, bool, schema->count);
    bool has_ids = false;

    *out = (FileSchema){.leaves = ARENA_ARRAY(arena, Leaf, schema->count)};
    if (left == 0)
        return error_set(err, ERROR_FATAL, "the Parquet file has no schema");
    Element root = read_element(input);

    left--;
    for (size_t i = 0; i < root.child_count && !input->failed; i++) {
        Subtree tree = read_subtree(input, &left);

        has_ids |= tree.elements[0].has_id;
        if (!input->failed && !bind_subtree(&tree, schema, is_found, out, err))
            return false;
    }
    if (input->failed || left > 0)
        return error_set(err, ERROR_FATAL, "the Parquet file's schema is corrupt");
    /* Every column would read as NULL. */
    if (!has_ids && root.child_count > 0) {
        error_format(err, ERROR_FATAL, "the Parquet file has no field ids");
        return error_hint(err, "rewrite it with an engine that knows Iceberg, such as by Spark's "
                               "rewrite_data_files");
    }
    return check_required(schema, is_found, err);
}

/* `*unclaimed` counts the elements that no group has yet named as its children. */
static Outline read_outline(Reader *input, size_t *unclaimed, unsigned depth, Arena *arena)
{
    Element element = read_element(input);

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
    return (!elements->input->failed && unclaimed == 0) ||
           error_set(err, ERROR_FATAL, "the Parquet file's schema is corrupt");
}
