/* What a kind of source provides. Each call means what its namesake in source.h means. */
#ifndef WALBERG_SOURCE_DRIVER_H
#define WALBERG_SOURCE_DRIVER_H

#include "source/audit.h"
#include "source/line.h"
#include "source/source.h"

typedef struct {
    bool (*open)(const SourceOptions *options, SourceLine **out, Error *err);
    void (*close)(SourceLine *line);
    bool (*now)(SourceLine *line, char **position, Error *err);
    bool (*send)(SourceLine *line, TextList messages, bool *is_attended, Error *err);
} LineDriver;

/* For a source that is shared, whose positions have parts. */
typedef struct {
    bool (*join)(const SourceOptions *options, SourceMembership **out, Error *err);
    void (*quit)(SourceMembership *membership);
    bool (*has_peers)(const Source *source);
    bool (*is_redealt)(const Source *source);
    char *(*part)(const Source *source, const SourceTable *table, const char *position);
    char *(*hold_back)(const Source *source, const SourceTable *table, const char *position,
                       const char *earlier);
    const char *(*origin)(const Source *source);
} SharingDriver;

/* One that has only a log has `recall`, `check_position` and `nowhere`, and nothing that is about
 * standing by, leaving, auditing, or snapshots. One that makes nothing in its source has no `leave`
 * and no `acknowledge`. */
typedef struct {
    const LineDriver *line;
    const AuditDriver *audit;
    const SharingDriver *sharing; /* NULL unless it is shared */
    bool logs_all_tables;
    bool (*accepts)(const char *address);
    bool (*open)(const SourceOptions *options, Source **out, Error *err);
    void (*close)(Source *source);
    bool (*stand_by)(const SourceOptions *options, const SourceFootprint *footprint,
                     StandbyJudge *keeps_waiting, void *context, Error *err);
    bool (*leave)(const SourceOptions *options, const SourceFootprint *footprint, Error *err);

    bool (*continues)(const Source *source, const char *identity, const char *position);
    bool (*is_position)(const char *text);
    bool (*covers)(const char *a, const char *b);
    char *(*merge)(const char *a, const char *b);
    uint64_t (*distance)(const char *from, const char *to);
    char *(*abridge)(const char *position);
    const char *nowhere;

    size_t (*table_count)(const Source *source);
    const SourceTable *(*table)(const Source *source, size_t table);
    bool (*recall)(Source *source, SourceDescription description);
    bool (*add_former)(Source *source, SourceDescription description, bool *is_added, Error *err);
    bool (*resume)(Source *source, const Resumption *from, Error *err);
    bool (*check_table)(const Source *source, size_t table, bool needs_copy, Error *err);
    bool (*check_position)(Source *source, const SourceTable *table, const char *position,
                           Error *err);
    bool (*start)(Source *source, SourceFootprint *footprint, char **now, Error *err);
    bool (*has_caught_up)(const Source *source);

    bool (*read)(Source *source, const ChangeSink *sink, const ReadLimits *limits, bool *received,
                 Error *err);
    const char *(*position)(const Source *source);
    bool (*in_transaction)(const Source *source);
    const char *(*evidence)(Source *source);
    bool (*check)(Source *source, const ChangeSink *sink, bool will_commit, Error *err);
    bool (*wants_check)(const Source *source);
    void (*copy_anew)(Source *source, size_t table, const char *cause);
    void (*note_copied)(Source *source, size_t table, const ChangeSink *sink);
    void (*acknowledge)(Source *source, const char *position);
    void (*take_messages)(Source *source, MessageHandler *handle, void *context);

    bool (*snapshot_open)(Source *source, const SourceTable *const *tables, size_t count,
                          size_t workers_max, const Flag *cancel, SourceSnapshot **out, Error *err);
    bool (*snapshot_read)(SourceSnapshot *snapshot, size_t worker, size_t chunk,
                          const CopySink *sink, Error *err);
    /* May be NULL. */
    bool (*snapshot_horizon)(SourceSnapshot *snapshot, char **out, Error *err);
    bool (*snapshot_watch)(SourceSnapshot *snapshot, Error *err);
    void (*snapshot_close)(SourceSnapshot *snapshot);
} SourceDriver;

/* A driver's own structures begin with these. The wrapper sets `driver`. */
struct Source {
    const SourceDriver *driver;
    const char *identity;
    const char *slot;
};

struct SourceMembership {
    const SharingDriver *driver;
};

struct SourceLine {
    const LineDriver *driver;
};

struct SourceSnapshot {
    const SourceDriver *driver;
    SnapshotPlan plan;
    const char *view;
};

#endif
