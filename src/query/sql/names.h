/* What the names in a statement stand for, as the translator asks for it. All that these functions
 * give must outlive the translation. */
#ifndef WALBERG_QUERY_SQL_NAMES_H
#define WALBERG_QUERY_SQL_NAMES_H

#include "query/failure.h"
#include "query/relation.h"

typedef struct {
    void *context;
    /* Sets `*out` to NULL if there is none. */
    bool (*find_relation)(void *context, const char *schema, const char *name, const Relation **out,
                          SqlError *err);
    /* A type that is not built in, by its name, or else by `oid`, which may be its array's. Sets
     * `*out` to NULL if there is none. */
    bool (*find_type)(void *context, const char *schema, const char *name, uint32_t oid,
                      const BaseType **out, SqlError *err);
} Names;

typedef struct {
    const char *name; /* as SHOW spells it */
    const char *value;
} Setting;

/* The session, as a statement sees it. */
typedef struct {
    const char *user;
    const char *database;
    int32_t process_id;
    const char *const *search_path; /* with "$user" replaced, and no implied pg_catalog */
    size_t search_path_count;
    const Setting *settings;
    size_t setting_count;
    int64_t server_start_us;
    int64_t transaction_start_us;
    int64_t statement_start_us;
} SessionFacts;

#endif
