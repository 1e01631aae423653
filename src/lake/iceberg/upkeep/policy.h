/* Chooses the files that a compaction takes. It does no input or output.
 *
 * What bounds the bytes written: small files are merged only where each comes out in a file several
 * times its size, and a large one is rewritten only once a sixteenth of its rows are deleted. */
#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_POLICY_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_POLICY_H

#include "lake/iceberg/files/file_set.h"

/* A table may have a light and a heavy compaction at once, so that new files do not pile up while
 * large ones are rewritten. */
typedef enum {
    EFFORT_LIGHT,
    EFFORT_HEAVY,
    EFFORT_THOROUGH, /* as table_compact */
} Effort;

typedef struct {
    Effort effort;
    uint64_t target_bytes;
    bool is_idle; /* the table takes no commits, so nothing is gained by waiting for more files */
    bool (*may_take)(const void *context, const char *location);
    const void *context;
} Policy;

/* Zeroed is empty. */
typedef struct {
    DataFileList inputs;    /* to rewrite, as data_files_group orders them */
    DeleteFileList retired; /* what they delete from other files is to be written anew */
    bool has_more;          /* than one compaction should take */
} Choice;

/* Whether all the set's deletes must be read before choosing. */
bool policy_needs_all_deletes(const Policy *policy, const FileSet *set);

/* If not, it adds to `out` those that hide too much of what single data files have lost. */
void policy_list_unclear(const FileSet *set, DeleteFileList *out);

/* `set` is as it was listed. */
Choice policy_choose(const Policy *policy, const FileSet *set);

static inline bool choice_is_empty(const Choice *choice)
{
    return choice->inputs.count == 0 && choice->retired.count == 0;
}

void choice_free(Choice *choice);

/* Whether a table with that many files may have any to take beside ingest. */
bool policy_is_worth_a_look(uint64_t data_files, uint64_t delete_files, bool is_idle);

#endif
