/* What the lake keeps of a source table, beside its rows. */
#ifndef WALBERG_PIPELINE_SOURCE_NOTES_H
#define WALBERG_PIPELINE_SOURCE_NOTES_H

#include "source/source.h"

/* A copy of a SourceDescription. Zeroed is none. */
typedef struct {
    char *table;
    char *columns;
} SourceNotes;

void source_notes_set(SourceNotes *notes, SourceDescription description);
void source_notes_free(SourceNotes *notes);

static inline SourceDescription source_notes_get(const SourceNotes *notes)
{
    return (SourceDescription){notes->table, notes->columns};
}

#endif
