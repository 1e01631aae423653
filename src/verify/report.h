/* What a comparison of a source and its lake has found. */
#ifndef WALBERG_VERIFY_REPORT_H
#define WALBERG_VERIFY_REPORT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/property.h"

enum {
    DIFFERENCES_LISTED_MAX = 100 /* of each table */
};

typedef enum {
    VERDICT_EQUAL,
    VERDICT_DIFFERENT,
    VERDICT_MISSING,   /* the lake has no such table */
    VERDICT_UNDECIDED, /* it could not be compared, or its differences may have a harmless cause */
    VERDICT_RETIRED,   /* it is no longer meant to be equal */
    VERDICT_LOG_ONLY,  /* it has a change log and no mirror, so nothing is compared */
    VERDICT_COUNT,
} Verdict;

/* From the lake's point of view. */
typedef enum {
    DIFFERENCE_MISSING,
    DIFFERENCE_EXTRA,
    DIFFERENCE_DOUBLED,
    DIFFERENCE_CHANGED,
    DIFFERENCE_KIND_COUNT,
} DifferenceKind;

typedef struct {
    DifferenceKind kind;
    const char *key; /* JSON, as sighting_key_text gives it */
    uint64_t rows;   /* how many too few, too many or changed */
    TextList columns;
} Difference;

typedef struct {
    const Difference *items;
    size_t count;
    uint64_t rows[DIFFERENCE_KIND_COUNT]; /* with those that are not listed */
    bool has_more;                        /* than were counted */
} Differences;

/* A text is NULL where there is none. */
typedef struct {
    const char *label;
    const char *lake_name;
    Verdict verdict;
    const char *reason;
    const char *hint;
    const char *gap;      /* in its log, even if its rows are equal */
    const char *position; /* at which its rows were compared; the counts mean nothing without it */
    uint64_t rows;        /* in the source */
    uint64_t pending_changes;
    Differences differences;
} TableReport;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(TableReport) tables;
} Report;

void report_free(Report *report);
size_t report_count(const Report *report, Verdict verdict);

void report_append_text(const Report *report, Buffer *out);
void report_append_json(const Report *report, Buffer *out);

#endif
