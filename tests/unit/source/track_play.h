/* Plays a script against a track: a mock table with its log on one side, and on the other what the
 * decoder and the pipeline do with a track. Beside the statements of mock_table.h it takes:
 *
 *   start           the first copy, and all that follows it up to a commit
 *   insert [LEAF]   a row, with a value in each column
 *   end             ends the source's transaction, as all that follow do too
 *   read [COUNT]    some of the log, or all
 *   look            at the catalog
 *   commit          to the lake, unless the stream is in a transaction
 *   snapshot        for the copy or the parts that are wanted
 *   restart         from what the lake has
 *   settle          reads, copies and commits until the lake is current
 *
 * Each commit is compared with the source as it was at that position. The play ends by settling. */
#ifndef WALBERG_TESTS_UNIT_SOURCE_TRACK_PLAY_H
#define WALBERG_TESTS_UNIT_SOURCE_TRACK_PLAY_H

typedef struct {
    const char *fault;        /* the first way in which a commit was wrong, or NULL */
    unsigned copies;          /* whole ones that were asked for since the start */
    unsigned commits_between; /* of a version that the catalog no longer had */
} Outcome;

Outcome track_play(const char *script);

#endif
