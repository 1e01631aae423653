/* The words that hints share. */
#ifndef WALBERG_LAKE_CURES_H
#define WALBERG_LAKE_CURES_H

/* Follows "take the table out of the lake". */
#define HOW_TO_TAKE_OUT "(move the folder away, or drop the table from a REST or Glue catalog)"

/* For a table whose rows or columns we cannot go on with. It takes either of its names. */
#define CURE_RESYNC "run walberg resync --table %s"

/* For one that not even a copy can be committed to. It takes the name or the location. */
#define CURE_MOVE_AWAY "take %s out of the lake " HOW_TO_TAKE_OUT ": the next start copies it anew"
#define CURE_RESTORE "restore that file from a backup, or " CURE_MOVE_AWAY

/* For a table that goes on from a topic after --copy only. It takes its name in the source. */
#define CURE_COPY_AGAIN                                                                           \
    "stop sync, run it with the database as --source and --copy only --on-gap copy --tables %s, " \
    "and start it on the topics again"

/* For data files that another engine has added, and that lack what we go by. */
#define CURE_REWRITE "have Spark's rewrite_data_files rewrite the table's files"
#define LEAVES_OUT_PARTITION "it leaves out the column \"%s\", by which it is partitioned"

/* For a gap in the log, and for one in a table, whose name in the source it takes. */
#define CURE_LOG_GAP \
    "run walberg resync --all, or start with --on-gap copy: either copies all tables"
#define CURE_TABLE_GAP CURE_RESYNC ", or start with --on-gap copy"

#endif
