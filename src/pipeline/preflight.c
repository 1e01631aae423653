#include "pipeline/preflight.h"

#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "lake/log_layout.h"
#include "pipeline/log_schema.h"

#define SETTING_OF_LOG "changes-partition"

typedef struct {
    const Session *session;
    size_t count;
} Tables;

static const Layout *stored_layout(Tables tables, size_t index)
{
    return tables.session->mirrors.items[index]->stored.layout;
}

static bool is_setting_of_log(const Mirror *head, const char *setting)
{
    return head->is_log || text_equal(setting, SETTING_OF_LOG);
}

static bool has_column(Tables tables, size_t index, const char *setting, const char *name)
{
    const SourceTable *table = source_table(tables.session->source, index);
    Aliases aliases = layout_aliases(stored_layout(tables, index), table);
    Arena arena = {0};
    Schema schema = is_setting_of_log(tables.session->mirrors.items[index], setting)
                        ? log_schema_of_rows(NULL, &table->schema, &arena)
                        : table->schema;
    bool has_it = table->schema.count == 0 || aliases_find(aliases, &schema, name) != NULL;

    arena_free(&arena);
    return has_it;
}

/* A single table that lacks the column is no fault of a pattern with `*`. */
static bool check_column(Tables tables, const char *setting, const char *pattern, const char *name,
                         Error *err)
{
    Suggestion suggestion = suggestion_for(name);

    for (size_t i = 0; i < tables.count; i++) {
        const SourceTable *table = source_table(tables.session->source, i);

        if (!text_matches(pattern, table->label))
            continue;
        if (has_column(tables, i, setting, name))
            return true;
        for (size_t at = 0; at < table->schema.count; at++)
            suggestion_offer(&suggestion, table->schema.fields[at].name);
    }
    error_set(err, ERROR_USAGE, "no table of %s has a mirrored column \"%s\"", pattern, name);
    if (schema_find(&log_own_schema, name) != NULL)
        return error_hint(err, "only a change log has it: give `" SETTING_OF_LOG "` under "
                               "table-options, or --mode append");
    if (suggestion.nearest != NULL)
        return error_hint(err, "did you mean \"%s\"?", suggestion.nearest);
    return error_hint(err, "correct the name, or leave the term out");
}

static bool check_terms(Tables tables, const char *setting, NamedTerms terms, Error *err)
{
    if (terms.pattern == NULL)
        return true;
    Suggestion suggestion = suggestion_for(terms.pattern);
    bool has_wildcard = strchr(terms.pattern, '*') != NULL;
    bool has_table = false;

    for (size_t i = 0; i < tables.count && !has_table; i++) {
        const char *label = tables.session->mirrors.items[i]->label;

        has_table = text_matches(terms.pattern, label);
        if (!has_wildcard)
            suggestion_offer(&suggestion, label);
    }
    for (size_t i = 0; has_table && has_wildcard && i < terms.count; i++)
        if (!check_column(tables, setting, terms.pattern, terms.items[i].column, err))
            return error_wrap(err, "`%s`", setting);
    if (has_table)
        return true;
    error_set(err, ERROR_USAGE, "`%s` is given for %s, which matches no mirrored table", setting,
              terms.pattern);
    if (has_wildcard)
        log_error(LOG_WARN, err);
    else if (suggestion.nearest != NULL)
        error_hint(err, "did you mean %s?", suggestion.nearest);
    else
        error_hint(err, "leave it out, or end it with * if the table is yet to be made");
    return has_wildcard;
}

static bool check_patterns(Tables tables, const Selection *selection, Error *err)
{
    bool ok = true;

    if (tables.session->traits.has_only_log)
        return true; /* the others are yet to be met */
    for (size_t i = 0; ok && i < selection->partitionings.count; i++)
        ok = check_terms(tables, "partition", selection->partitionings.items[i], err);
    for (size_t i = 0; ok && i < selection->orders.count; i++)
        ok = check_terms(tables, "sort", selection->orders.items[i], err);
    for (size_t i = 0; ok && i < selection->option_count; i++) {
        const TableOptions *options = &selection->options[i];

        ok = check_terms(tables, "partition", options->partitioning, err) &&
             check_terms(tables, "sort", options->order, err) &&
             check_terms(tables, SETTING_OF_LOG, options->log_partitioning, err);
    }
    return ok;
}

bool preflight_check(const Session *session, size_t count, Error *err)
{
    const Selection *selection = &session->config->selection;
    const Table *checkpoints = session->checkpoints.table;
    Tables tables = {session, count};

    if (checkpoints != NULL &&
        text_equal(table_note(checkpoints, NOTE_OPTIONS), session->config->options)) {
        if (!check_patterns(tables, selection, err))
            log_error(LOG_WARN, err);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        const SourceTable *table = source_table(session->source, i);

        if (table->schema.count > 0 &&
            !layout_check(stored_layout(tables, i), table, selection, err))
            return false;
    }
    return check_patterns(tables, selection, err);
}
