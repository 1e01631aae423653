/* What a mirror's columns are in its source, which the lake's types do not tell. A source describes
 * them, the pipeline keeps that as a note of the table, and the query server shows it. The lake
 * keeps the note's earlier values for the snapshots that they describe.
 *
 * Types go by the names and modifiers of Postgres, since that is what clients speak. A source of
 * another kind gives the nearest. */
#ifndef WALBERG_LAKE_SOURCE_COLUMNS_H
#define WALBERG_LAKE_SOURCE_COLUMNS_H

#include "base/arena.h"
#include "base/error.h"
#include "base/property.h"

#define NOTE_SOURCE_COLUMNS "source-columns"

typedef struct {
    const char *name;
    /* Of an array: its elements'. A domain is its base type. */
    const char *type_schema;
    const char *type_name;
    char category; /* as pg_type.typcategory */
    bool is_array;
    int32_t modifier; /* as pg_attribute.atttypmod; -1 if none */
    TextList labels;  /* of an enum, in their order */
    bool not_null;
    unsigned key_place; /* in the primary key, from 1; 0 if it is no part of it */
} SourceColumn;

typedef struct {
    const SourceColumn *items;
    size_t count;
} SourceColumns;

/* JSON, which the caller frees. All texts must be UTF-8. */
char *source_columns_format(SourceColumns columns);

/* Fails with ERROR_DECISION for text that is damaged, or from a later version. */
MUST_CHECK bool source_columns_parse(const char *text, Arena *arena, SourceColumns *out,
                                     Error *err);

/* NULL if there is none. It looks at `guess` first. */
const SourceColumn *source_columns_find(SourceColumns columns, const char *name, size_t guess);

#endif
