/* What a mirror or a change log keeps in the notes of its table. */
#ifndef WALBERG_PIPELINE_MIRROR_NOTES_H
#define WALBERG_PIPELINE_MIRROR_NOTES_H

#include "pipeline/mirror.h"

/* These fill in `stored`, for a table that has just been opened: first what any table may say, and
 * then what only ours must. The first gives a log its writer. */
void mirror_notes_read(Mirror *mirror);
MUST_CHECK bool mirror_notes_read_state(Mirror *mirror, const Source *source, Error *err);

/* NULL unless --copy only has made the table, and nothing has changed it since. */
const CopyRecord *mirror_notes_read_copy(const Table *table, Arena *arena);

/* free(items) releases it. Its texts borrow from the arguments. */
typedef LIST(Property) Notes;

Notes mirror_notes_of_new(const Mirror *mirror, const Layout *layout, Arena *arena);
Notes mirror_notes_of_update(const Mirror *mirror, const MirrorUpdate *update, Arena *arena);

#endif
