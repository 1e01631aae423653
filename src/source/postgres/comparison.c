#include "source/postgres/comparison.h"

#include "base/text.h"
#include "row/postgres_oids.h"

#define needs_copy(cause, ...) error_set(cause, ERROR_DECISION, __VA_ARGS__)

typedef struct {
    const PgTable *before;
    const PgTable *after;
    Difference difference;
    bool has_new_storage;
    bool may_be_converted; /* the new storage may come from an ALTER TABLE */
    Error *cause;
} Comparison;

static bool is_text(PgType type)
{
    return type.oid == OID_TEXT || type.oid == OID_VARCHAR;
}

/* Other casts need no rewrite either, and yet change what is printed: int to oid, cidr to inet. */
bool comparison_prints_alike(PgType a, PgType b)
{
    return a.is_array == b.is_array && (a.oid == b.oid || (is_text(a) && is_text(b)));
}

/* By the casts in pg_cast that need no function, and the one that ALTER TABLE skips under UTC. */
static uint32_t stored_as(uint32_t oid)
{
    switch (oid) {
    case OID_OID:
    case OID_REGCLASS:
    case OID_REGCOLLATION:
    case OID_REGCONFIG:
    case OID_REGDICTIONARY:
    case OID_REGNAMESPACE:
    case OID_REGOPER:
    case OID_REGOPERATOR:
    case OID_REGPROC:
    case OID_REGPROCEDURE:
    case OID_REGROLE:
    case OID_REGTYPE:
        return OID_INT4;
    case OID_BPCHAR:
    case OID_PG_NODE_TREE:
    case OID_VARCHAR:
    case OID_XML:
        return OID_TEXT;
    case OID_CIDR:
        return OID_INET;
    case OID_BIT:
        return OID_VARBIT;
    case OID_TIMESTAMPTZ:
        return OID_TIMESTAMP;
    default:
        return oid;
    }
}

/* An extension can bring such casts for its own types, as citext does. */
bool comparison_stores_alike(PgType a, PgType b)
{
    return a.oid >= OID_FIRST_USER || b.oid >= OID_FIRST_USER ||
           (a.is_array == b.is_array && stored_as(a.oid) == stored_as(b.oid));
}

/* VACUUM FULL, CLUSTER and TRUNCATE keep the oid of the TOAST table. ALTER TABLE does not. */
static bool compare_leaf(Comparison *comparison, const PgLeaf *before)
{
    const PgLeaf *after = pg_table_leaf(comparison->after, before->oid);

    if (after == NULL || after->attachment != before->attachment)
        return needs_copy(comparison->cause, "a partition was detached or dropped");
    if (before->membership != 0 && after->membership != before->membership)
        return needs_copy(comparison->cause,
                          "it has been out of the publication, which leaves a gap in its changes");
    if (after->storage == before->storage)
        return true;
    bool may_be_altered = after->toast == 0 || after->toast != before->toast;

    comparison->has_new_storage = true;
    comparison->may_be_converted |= may_be_altered;
    return !may_be_altered || !after->may_go_unlogged ||
           needs_copy(comparison->cause, "it was rewritten, and may have been unlogged meanwhile");
}

/* Whether the words of `before` are all in `after`, in the same order. */
static bool keeps_words(const char *before, const char *after)
{
    while (*before != '\0' && *after != '\0') {
        size_t size = strcspn(before, " ");
        size_t other = strcspn(after, " ");

        if (size == other && memcmp(before, after, size) == 0)
            before += size + (before[size] == ' ');
        after += other + (after[other] == ' ');
    }
    return *before == '\0';
}

/* A label can have been added, used and renamed. Only a column of the enum itself has its rows
 * checked for that. */
static bool keeps_definition(const PgColumn *before, const PgColumn *after)
{
    return after->labels != NULL ? keeps_words(before->definition, after->definition)
                                 : strcmp(before->definition, after->definition) == 0;
}

/* ALTER COLUMN TYPE ... USING can change every value and keep the type. It writes the column's
 * catalog row, and makes its default anew. */
static bool was_retyped(const PgColumn *before, const PgColumn *after)
{
    if (before->default_oid != 0 && after->default_oid == before->default_oid)
        return false;
    return after->version != before->version || after->default_oid != before->default_oid;
}

/* A wider `types` override is no plain change: values that did not fit may do so now. */
static bool keeps_values(const Field *old_field, const PgColumn *before, const Field *field,
                         const PgColumn *after)
{
    return type_equal(old_field->type, field->type) ||
           (type_promotes(old_field->type, field->type) &&
            type_equal(old_field->type, pg_type_default(before->decoder.source)) &&
            type_equal(field->type, pg_type_default(after->decoder.source)));
}

static bool compare_column(Comparison *comparison, size_t old_index, size_t index)
{
    const Field *old_field = &comparison->before->base.schema.fields[old_index];
    const Field *field = &comparison->after->base.schema.fields[index];
    const PgColumn *before = &comparison->before->columns[old_index];
    const PgColumn *after = &comparison->after->columns[index];
    Error *cause = comparison->cause;
    char types[2][TYPE_TEXT_SIZE];

    if (!comparison_prints_alike(before->decoder.source, after->decoder.source))
        return needs_copy(cause, "its column \"%s\" went from type %s to %s", field->name,
                          before->type_name, after->type_name);
    if (!keeps_values(old_field, before, field, after))
        return needs_copy(cause, "its column \"%s\" was held as %s, and is now held as %s",
                          field->name, type_format(old_field->type, types[0]),
                          type_format(field->type, types[1]));
    if (old_field->is_key != field->is_key || old_field->required != field->required)
        return needs_copy(cause, "its key is another, as to the column \"%s\"", field->name);
    if (comparison->may_be_converted && was_retyped(before, after))
        return needs_copy(cause, "it was rewritten and its column \"%s\" was altered", field->name);
    /* SET EXPRESSION on one partition leaves the root's catalog rows alone. */
    if (comparison->may_be_converted && after->is_generated &&
        pg_table_leaf(comparison->after, comparison->after->oid) == NULL)
        return needs_copy(cause, "a partition was rewritten, and generates the column \"%s\"",
                          field->name);
    if (!keeps_definition(before, after))
        return needs_copy(cause, "the definition of the type of its column \"%s\" has changed",
                          field->name);
    comparison->difference.is_altered |= before->version != after->version;
    return true;
}

/* A rewrite puts a default into the old rows themselves, and the catalog then forgets it. */
static bool check_added(Comparison *comparison, size_t index)
{
    const Field *field = &comparison->after->base.schema.fields[index];
    Error *cause = comparison->cause;

    if (field->origin <= comparison->before->highest)
        return needs_copy(cause, "its column \"%s\" is no longer generated", field->name);
    if (field->is_key)
        return needs_copy(cause, "its key is another, as to the column \"%s\"", field->name);
    if (comparison->after->columns[index].has_missing)
        return needs_copy(cause, "the column \"%s\" was added with a default", field->name);
    if (comparison->has_new_storage)
        return needs_copy(cause, "the column \"%s\" was added, and the table rewritten",
                          field->name);
    return true;
}

/* A column can have been converted before it went, and the lake may yet be committed in between. */
static bool check_dropped(const Comparison *comparison, const Field *field)
{
    if (field->is_key)
        return needs_copy(comparison->cause, "its key column \"%s\" was dropped", field->name);
    if (comparison->may_be_converted)
        return needs_copy(comparison->cause,
                          "the column \"%s\" was dropped, and the table rewritten", field->name);
    return true;
}

static bool compare_columns(Comparison *comparison)
{
    const PgTable *before = comparison->before;
    const PgTable *after = comparison->after;

    for (size_t i = 0; i < pg_table_width(after); i++) {
        size_t old_index = pg_table_find(before, pg_table_number(after, i));

        if (old_index == pg_table_width(before) ? !check_added(comparison, i)
                                                : !compare_column(comparison, old_index, i))
            return false;
    }
    for (size_t i = 0; i < pg_table_width(before); i++) {
        const Field *field = &before->base.schema.fields[i];

        if (pg_table_find(after, field->origin) == pg_table_width(after) &&
            !check_dropped(comparison, field))
            return false;
    }
    for (size_t i = 0; i < before->hidden_count; i++)
        comparison->difference.is_altered |= !pg_table_hides(after, before->hidden[i]);
    comparison->difference.is_altered |=
        before->highest != after->highest || pg_table_width(before) != pg_table_width(after);
    return true;
}

/* Its options can have been changed and changed back. A new owner explains a new catalog row too.
 */
static bool publication_was_altered(const PgTable *before, const PgTable *after)
{
    return before->publication_version != after->publication_version &&
           before->publication_owner == after->publication_owner;
}

/* All but the columns. */
static bool compare_frames(Comparison *comparison)
{
    const PgTable *before = comparison->before;
    const PgTable *after = comparison->after;
    Error *cause = comparison->cause;

    if (after->refusal != NULL)
        return needs_copy(cause, "%s", after->refusal->message);
    if (before->oid != after->oid)
        return needs_copy(cause, "another table has taken its name");
    if (before->is_unproven)
        return needs_copy(cause, "it had another name for a while");
    if (before->publication != after->publication)
        return needs_copy(cause, "it has %s its replica identity",
                          after->publication == PUBLICATION_INSERTS ? "lost" : "got");
    if (publication_was_altered(before, after))
        return needs_copy(cause, "the publication was altered, which may have hidden changes");
    for (size_t i = 0; i < before->leaf_count; i++)
        if (!compare_leaf(comparison, &before->leaves[i]))
            return false;
    return true;
}

bool comparison_allows(const PgTable *before, const PgTable *after, Difference *out, Error *cause)
{
    Comparison comparison = {.before = before, .after = after, .cause = cause};

    if (!compare_frames(&comparison) || !compare_columns(&comparison))
        return false;
    *out = comparison.difference;
    out->has_grown = after->leaf_count > before->leaf_count;
    return true;
}

/* The log shows a new type, but not a conversion within one. After that, a value that an update
 * leaves out would be taken from before it. Values of a fixed width are never left out. */
static bool keeps_meaning(const Comparison *comparison, size_t old_index, size_t index)
{
    const Field *old_field = &comparison->before->base.schema.fields[old_index];
    const PgColumn *before = &comparison->before->columns[old_index];
    const PgColumn *after = &comparison->after->columns[index];

    if (old_field->is_key != comparison->after->base.schema.fields[index].is_key)
        return false;
    if (!comparison->may_be_converted || (!after->is_generated && !was_retyped(before, after)))
        return true;
    return type_width(old_field->type) > 0 && before->type_oid != after->type_oid;
}

/* A column that was dropped may have been replaced by one of its name and type. */
bool comparison_keeps_history(const PgTable *before, const PgTable *after)
{
    Error cause;
    Comparison comparison = {.before = before, .after = after, .cause = &cause};
    bool ok = compare_frames(&comparison) && before->leaf_count == after->leaf_count &&
              !before->is_shuffled && !after->is_shuffled;

    for (size_t i = 0; ok && i < pg_table_width(before); i++) {
        size_t index = pg_table_find(after, pg_table_number(before, i));

        ok = index < pg_table_width(after) && keeps_meaning(&comparison, i, index);
    }
    return ok;
}
