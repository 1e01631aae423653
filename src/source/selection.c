#include "source/selection.h"

#include "base/text.h"

static bool any_matches(TextList patterns, const char *label)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (text_matches(patterns.items[i], label))
            return true;
    return false;
}

bool selection_includes(const Selection *selection, const char *label)
{
    return selection->include.count == 0 || any_matches(selection->include, label);
}

bool selection_excludes(const Selection *selection, const char *label)
{
    return any_matches(selection->exclude, label);
}

bool selection_names(const Selection *selection, const char *label)
{
    for (size_t i = 0; i < selection->include.count; i++)
        if (strcmp(selection->include.items[i], label) == 0)
            return true;
    return false;
}

static void add_types(TableOptions *merged, const TableOptions *options, Arena *arena)
{
    TypeOverride *types =
        ARENA_ARRAY(arena, TypeOverride, merged->type_count + options->type_count);
    size_t count = 0;

    for (size_t i = 0; i < merged->type_count; i++)
        types[count++] = merged->types[i];
    for (size_t i = 0; i < options->type_count; i++) {
        types[count] = options->types[i];
        types[count++].from_wildcard = strchr(options->pattern, '*') != NULL;
    }
    merged->types = types;
    merged->type_count = count;
}

static void take_terms(NamedTerms *merged, TermsByTable given, const char *label)
{
    for (size_t i = 0; i < given.count; i++)
        if (given.items[i].pattern != NULL && text_matches(given.items[i].pattern, label))
            *merged = given.items[i];
}

TableOptions selection_options(const Selection *selection, const char *label, Arena *arena)
{
    TableOptions merged = {
        .pattern = label, .mode = selection->mode, .deletes = selection->deletes};

    for (size_t i = 0; i < selection->option_count; i++) {
        const TableOptions *options = &selection->options[i];

        if (!text_matches(options->pattern, label))
            continue;
        if (options->target_namespace != NULL)
            merged.target_namespace = options->target_namespace;
        if (options->target_table != NULL)
            merged.target_table = options->target_table;
        if (options->key.count > 0)
            merged.key = options->key;
        if (options->type_count > 0)
            add_types(&merged, options, arena);
        if (options->has_mode)
            merged.mode = options->mode;
        if (options->has_deletes)
            merged.deletes = options->deletes;
        take_terms(&merged.partitioning, (TermsByTable){&options->partitioning, 1}, label);
        take_terms(&merged.order, (TermsByTable){&options->order, 1}, label);
        take_terms(&merged.log_partitioning, (TermsByTable){&options->log_partitioning, 1}, label);
    }
    take_terms(&merged.partitioning, selection->partitionings, label);
    take_terms(&merged.order, selection->orders, label);
    return merged;
}
