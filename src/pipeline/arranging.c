#include "pipeline/arranging.h"

#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "lake/log_layout.h"

/* What one list of terms is resolved against. */
typedef struct {
    const char *label;
    const Schema *schema;
    Aliases aliases;
    Misfit misfit;
    Arena *arena;
    const char *setting; /* its name in the options */
    bool is_order;
    bool is_log;
} Scope;

const Field *aliases_find(Aliases aliases, const Schema *schema, const char *name)
{
    for (size_t i = 0; i < aliases.count; i++)
        for (size_t at = 0; text_equal(aliases.items[i].name, name) && at < schema->count; at++)
            if (schema->fields[at].origin == aliases.items[i].origin)
                return &schema->fields[at];
    return schema_find(schema, name);
}

Aliases aliases_renew(Aliases known, const Schema *schema, const TableOptions *options,
                      Arena *arena)
{
    const NamedTerms lists[] = {options->partitioning, options->order, options->log_partitioning};
    Alias *items = ARENA_ARRAY(arena, Alias, lists[0].count + lists[1].count + lists[2].count);
    size_t count = 0;

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            const char *name = lists[list].items[i].column;
            const Field *field = aliases_find(known, schema, name);

            if (field != NULL && field->origin != 0)
                items[count++] = (Alias){arena_text(arena, name), field->origin};
        }
    }
    return (Aliases){items, count};
}

static void blame_name(const Scope *scope, const char *name, Error *err)
{
    Suggestion suggestion = suggestion_for(name);

    for (size_t i = 0; i < scope->schema->count; i++)
        suggestion_offer(&suggestion, scope->schema->fields[i].name);
    error_set(err, ERROR_USAGE, "\"%s\" is not one of its mirrored columns", name);
    if (suggestion.nearest != NULL)
        error_hint(err, "did you mean \"%s\"? If not, give `%s` another column, or none",
                   suggestion.nearest, scope->setting);
    else
        error_hint(err, "give `%s` another column, or none", scope->setting);
}

static const char *types_for(TransformKind kind)
{
    switch (kind) {
    case TRANSFORM_IDENTITY:
        return "any type but a list or a struct";
    case TRANSFORM_HOUR:
        return "a timestamp";
    case TRANSFORM_BUCKET:
        return "any type but boolean, float, double, lists and structs";
    case TRANSFORM_TRUNCATE:
        return "an int, a long, a decimal, a string or a binary";
    default:
        return "a date or a timestamp";
    }
}

static bool check_type(const Scope *scope, Transform transform, const Field *field, Error *err)
{
    char type[TYPE_TEXT_SIZE];

    if (transform_fits(transform, field->type))
        return true;
    error_set(err, ERROR_USAGE, "%s does not fit \"%s\", which is of type %s in the lake",
              transform_name(transform.kind), field->name, type_format(field->type, type));
    return error_hint(err, "%s takes %s; give `%s` another term for this table, or none",
                      transform_name(transform.kind), types_for(transform.kind), scope->setting);
}

/* A partition value is stored in as many bytes as its column's precision needs. */
static bool outgrows_decimal(Transform transform, Type type)
{
    uint8_t bytes[sizeof(Int128)];
    Int128 least = 0;

    if (transform.kind != TRANSFORM_TRUNCATE || type.kind != TYPE_DECIMAL)
        return false;
    for (unsigned digit = 0; digit < type.precision; digit++)
        least = least * 10 - 9;
    Scalar rounded = transform_apply(transform, type, (Scalar){.number = least});

    return scalar_decimal_bytes(rounded.number, bytes).size >
           scalar_decimal_bytes(least, bytes).size;
}

/* Iceberg allows these, but a filter on the column would then miss ordinary rows. */
static bool check_readable(Transform transform, const Field *field, Error *err)
{
    if (field->type.kind == TYPE_UUID) {
        error_set(err, ERROR_USAGE,
                  "\"%s\" is a uuid in the lake, and %s misses rows in such partitions",
                  field->name, transform.kind == TRANSFORM_BUCKET ? "DuckDB" : "PyIceberg");
        return error_hint(err, "take it out of `types`, so that it is a string");
    }
    if (field->type.kind == TYPE_DOUBLE) {
        error_set(err, ERROR_USAGE,
                  "\"%s\" is a double, and PyIceberg misses rows in such partitions", field->name);
        return error_hint(err, "sort by it instead, which lets readers skip files too");
    }
    if (!outgrows_decimal(transform, field->type))
        return true;
    error_set(err, ERROR_USAGE, "truncate would round the least values of \"%s\" out of its type",
              field->name);
    return error_hint(err, "give it a smaller width, which counts in units of its last digit");
}

static bool is_of_time(TransformKind kind)
{
    return kind >= TRANSFORM_YEAR && kind <= TRANSFORM_HOUR;
}

/* Iceberg's Java library cannot load a table with two partitions of time on one column. */
static bool check_novel(const Scope *scope, Terms earlier, Transform b, const Field *field,
                        Error *err)
{
    for (size_t i = 0; i < earlier.count; i++) {
        Transform a = earlier.items[i].transform;
        bool is_alike = scope->is_order
                            ? a.kind == b.kind && a.width == b.width
                            : a.kind == b.kind || (is_of_time(a.kind) && is_of_time(b.kind));

        if (earlier.items[i].field_id != field->id || !is_alike)
            continue;
        error_set(err, ERROR_USAGE, "it has both %s and %s of \"%s\"", transform_name(a.kind),
                  transform_name(b.kind), field->name);
        return error_hint(err, "keep only the finer one");
    }
    return true;
}

static bool check_term(const Scope *scope, Terms earlier, const NamedTerm *term, const Field *field,
                       Error *err)
{
    return check_type(scope, term->transform, field, err) &&
           (scope->is_order || check_readable(term->transform, field, err)) &&
           check_novel(scope, earlier, term->transform, field, err);
}

/* A log's own columns keep their names, though the source may have columns of those too. */
static const Field *find_column(const Scope *scope, const char *name)
{
    bool is_own = scope->is_log && schema_find(&log_own_schema, name) != NULL;

    return aliases_find(is_own ? (Aliases){0} : scope->aliases, scope->schema, name);
}

static bool leaves_out(const Scope *scope, const char *what, Error *err)
{
    if (scope->misfit == MISFIT_FAILS)
        return false;
    error_wrap(err, "%s is left out, so that the change log goes on", what);
    log_error(LOG_WARN, err);
    return true;
}

static bool resolve(const Scope *scope, NamedTerms named, Terms *out, Error *err)
{
    Term *items = ARENA_ARRAY(scope->arena, Term, named.count);

    *out = (Terms){items, 0};
    for (size_t i = 0; i < named.count; i++) {
        const NamedTerm *given = &named.items[i];
        const Field *field = find_column(scope, given->column);

        if (field == NULL && strchr(named.pattern, '*') != NULL)
            continue;
        if (field == NULL)
            blame_name(scope, given->column, err);
        if (field == NULL || !check_term(scope, *out, given, field, err)) {
            error_wrap(err, "`%s` of %s", scope->setting, scope->label);
            if (leaves_out(scope, "a term", err))
                continue;
            return false;
        }
        items[out->count++] =
            (Term){field->id, given->transform, given->descends, given->puts_nulls_last};
    }
    return true;
}

static bool resolve_order(Scope scope, NamedTerms named, Terms *out, Error *err)
{
    scope.setting = "sort";
    scope.is_order = true;
    return resolve(&scope, named, out, err);
}

/* Whether the setting says anything about this table, if only `none`. */
static bool has_say(NamedTerms named, Terms resolved)
{
    return named.pattern != NULL && (named.count == 0 || resolved.count > 0);
}

static Terms order_by_key(const Schema *schema, Arena *arena)
{
    Term *items = ARENA_ARRAY(arena, Term, TERMS_MAX);
    size_t count = 0;

    for (size_t i = 0; i < schema->count && count < TERMS_MAX; i++)
        if (schema->fields[i].is_key && type_is_primitive(schema->fields[i].type))
            items[count++] = (Term){.field_id = schema->fields[i].id};
    return (Terms){items, count};
}

/* An equality delete holds only the key, and reaches only the partition that it is written to. */
static bool check_equality(const Scope *scope, const Arrangement *arrangement, Error *err)
{
    if (arrangement->deletes != DELETES_EQUALITY || !key_suits_equality(scope->schema))
        return true;
    for (size_t i = 0; i < arrangement->partitioning.count; i++) {
        const Field *field =
            schema_find_id(scope->schema, arrangement->partitioning.items[i].field_id);

        if (field->is_key)
            continue;
        error_set(err, ERROR_USAGE,
                  "%s is to have equality deletes, but is partitioned by \"%s\", which is no part "
                  "of its key, so a delete could not tell its row's partition",
                  scope->label, field->name);
        return error_hint(err, "partition it by columns of its key, or give it another kind with "
                               "`deletes` under table-options");
    }
    return true;
}

bool arrange_mirror(const TableOptions *options, const Schema *schema, Aliases aliases,
                    Misfit misfit, Arena *arena, Arrangement *out, Error *err)
{
    Scope scope = {options->pattern, schema, aliases, misfit, arena, .setting = "partition"};

    out->deletes = options->deletes;
    if (!resolve(&scope, options->partitioning, &out->partitioning, err) ||
        !resolve_order(scope, options->order, &out->order, err))
        return false;
    if (!has_say(options->order, out->order))
        out->order = order_by_key(schema, arena);
    if (check_equality(&scope, out, err))
        return true;
    out->deletes = DELETES_POSITION;
    return leaves_out(&scope, "`deletes`", err);
}

bool arrange_log(const TableOptions *options, const Schema *schema, Aliases aliases, Misfit misfit,
                 Arena *arena, Arrangement *out, Error *err)
{
    const NamedTerm by_day = {log_own_schema.fields[LOG_COMMIT_TIME].name,
                              .transform.kind = TRANSFORM_DAY};
    bool is_alone = options->mode == MODE_APPEND;
    bool has_own = !is_alone || options->log_partitioning.pattern != NULL;
    NamedTerms named = has_own ? options->log_partitioning : options->partitioning;
    Scope scope = {options->pattern, schema, aliases,
                   misfit,           arena,  .setting = has_own ? "changes-partition" : "partition",
                   .is_log = true};

    *out = (Arrangement){.deletes = DELETES_NONE};
    return resolve(&scope, named, &out->partitioning, err) &&
           (has_say(named, out->partitioning) ||
            resolve(&scope, (NamedTerms){options->pattern, &by_day, 1}, &out->partitioning, err)) &&
           (!is_alone || resolve_order(scope, options->order, &out->order, err));
}

void terms_describe(Terms terms, const Schema *schema, Buffer *out)
{
    if (terms.count == 0)
        buffer_append_text(out, "none");
    for (size_t i = 0; i < terms.count; i++) {
        const Term *term = &terms.items[i];
        const char *name = schema_find_id(schema, term->field_id)->name;
        const char *transform = transform_name(term->transform.kind);

        buffer_append_text(out, i == 0 ? "" : ",");
        if (term->transform.kind == TRANSFORM_IDENTITY)
            buffer_append_text(out, name);
        else if (term->transform.width == 0)
            buffer_printf(out, "%s(%s)", transform, name);
        else
            buffer_printf(out, "%s(%s,%d)", transform, name, term->transform.width);
        buffer_append_text(out, term->descends ? " desc" : "");
        if (term->puts_nulls_last != term->descends)
            buffer_append_text(out, term->puts_nulls_last ? " nulls last" : " nulls first");
    }
}

static void tell_of_change(const Arrangement *now, const Schema *schema, const char *label)
{
    Buffer text = {0};

    terms_describe(now->partitioning, schema, &text);
    buffer_append_text(&text, ", sort ");
    terms_describe(now->order, schema, &text);
    log_info("%s is arranged anew: deletes %s, partition %s", label, delete_kind_name(now->deletes),
             buffer_text(&text));
    buffer_free(&text);
}

void arranging_announce(const Arrangement *before, const Arrangement *now, const Schema *schema,
                        const char *label)
{
    if (before != NULL && arrangement_equal(before, now))
        return;
    if (before != NULL)
        tell_of_change(now, schema, label);
    if (before != NULL && before->deletes == DELETES_VECTOR && now->deletes != DELETES_VECTOR)
        log_warn("%s cannot go back from format 3, so what it deletes by position is still written "
                 "as vectors",
                 label);
    if (now->deletes == DELETES_EQUALITY && !key_suits_equality(schema))
        log_info("%s gets position deletes, as equality deletes need a key with no float, double "
                 "or list in it",
                 label);
    for (size_t i = 0; i < now->partitioning.count; i++) {
        const Term *term = &now->partitioning.items[i];
        const Field *field = schema_find_id(schema, term->field_id);

        if (term->transform.kind == TRANSFORM_TRUNCATE && field->type.kind == TYPE_DECIMAL)
            log_warn("%s is partitioned by truncate of the decimal \"%s\". DuckDB 1.5 fails or "
                     "misses rows when it filters that by a negative or very large number",
                     label, field->name);
    }
}
