/* The words that hints share. */
#ifndef WALBERG_LAKE_CURES_H
#define WALBERG_LAKE_CURES_H

/* Follows "take the table out of the lake", which is the way to have it copied anew. */
#define HOW_TO_TAKE_OUT "(move the folder away, or drop the table from a REST or Glue catalog)"

/* For a table that we cannot go on with. It takes the name or the location. */
#define CURE_MOVE_AWAY "take %s out of the lake " HOW_TO_TAKE_OUT ": the next start copies it anew"
#define CURE_RESTORE "restore that file from a backup, or " CURE_MOVE_AWAY

/* For a gap in the log, and for one in a table, whose name in the source it takes. */
#define CURE_LOG_GAP \
    "run walberg resync --all, or start with --on-gap copy: either copies all tables"
#define CURE_TABLE_GAP "run walberg resync --table %s, or start with --on-gap copy"

#endif
