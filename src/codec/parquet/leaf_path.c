#include "codec/parquet/leaf_path.h"

/* `path` leads as far as `type`. Returns where the next path goes. */
static LeafPath *add_paths(LeafPath path, Type type, size_t depth, LeafPath *out)
{
    if (type_is_primitive(type)) {
        path.type = type;
        *out = path;
        return out + 1;
    }
    CHECK(depth < TYPE_DEPTH_MAX);
    path.definition_max++;
    if (type.is_list) {
        path.definition_max++;
        path.repetition_max++;
        return add_paths(path, type_element(type), depth + 1, out);
    }
    CHECK(type.members->count > 0);
    for (size_t i = 0; i < type.members->count; i++) {
        path.members[depth] = (uint32_t)i;
        out = add_paths(path, type.members->fields[i].type, depth + 1, out);
    }
    return out;
}

LeafPath *leaf_paths_of(const Schema *schema)
{
    LeafPath *paths = NEW_ARRAY(LeafPath, schema_leaf_count(schema));
    LeafPath *next = paths;

    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];
        LeafPath start = {.field = field, .position = i, .definition_max = !field->required};

        next = add_paths(start, field->type, 0, next);
    }
    return paths;
}
