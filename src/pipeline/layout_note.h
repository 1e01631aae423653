/* What the lake stores of a layout beside its schema, as NOTE_FIELDS. */
#ifndef WALBERG_PIPELINE_LAYOUT_NOTE_H
#define WALBERG_PIPELINE_LAYOUT_NOTE_H

#include "pipeline/layout.h"

/* It is in the layout's arena. */
const char *layout_note_format(Layout *layout);

/* Sets the aliases from `layout->fields`, and the origins and the identity if that fits the schema.
 * Returns the fields that the files may be partitioned by. */
FieldIds layout_note_read(Layout *layout);

#endif
