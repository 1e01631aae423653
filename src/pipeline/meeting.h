/* A source that has only a log cannot list its tables. It is told of those that the lake has, and
 * meets the others as their changes come. */
#ifndef WALBERG_PIPELINE_MEETING_H
#define WALBERG_PIPELINE_MEETING_H

#include "pipeline/session.h"

/* At the start. Leaves in the roll only the tables that are known to be of this process's share. */
MUST_CHECK bool meeting_recall(Session *session, Roll *roll, Error *err);

/* Opens a table only to read its notes. A failure of that table alone leaves `*out` NULL, and is
 * in `err`. Any thread. */
MUST_CHECK bool meeting_peek(const Session *session, TableName name, Table **out, Error *err);

/* As `misses` in a ChangeSink. */
bool meeting_is_awaited(const Session *session, Slice space, Slice name);

/* As `meet` in a ChangeSink. It adds a mirror to the session, as the start would have left it. */
MUST_CHECK bool meeting_open(Session *session, const SourceTable *table, StoredTable *out,
                             Error *err);

#endif
