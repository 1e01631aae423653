#include "pipeline/source_notes.h"

#include "base/text.h"

void source_notes_set(SourceNotes *notes, SourceDescription description)
{
    text_replace(&notes->table, description.table);
    text_replace(&notes->columns, description.columns);
}

void source_notes_free(SourceNotes *notes)
{
    source_notes_set(notes, (SourceDescription){0});
}
