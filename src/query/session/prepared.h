/* Prepared statements. Each keeps its text and is parsed again when it is used, since a tree takes
 * a hundred times the room. */
#ifndef WALBERG_QUERY_SESSION_PREPARED_H
#define WALBERG_QUERY_SESSION_PREPARED_H

#include "query/session/portal.h"

#define PREPARED_BYTES_MAX (32 * MIB) /* for all of a session's */

enum {
    PREPARED_MAX = 10000
};

typedef struct {
    Arena arena;
    const char *name;
    const char *text;
    bool is_wrapped;       /* the text is the PREPARE that made it */
    Parameter *parameters; /* with no values */
    size_t parameter_count;
    Shape shape;
    size_t size;
} Prepared;

typedef struct {
    LIST(Prepared *) list;
    size_t size;
} PreparedSet;

/* `described` is an open portal, whose arguments say `describes`. */
MUST_CHECK bool prepared_add(Session *session, const char *name, Slice text, bool is_wrapped,
                             const Portal *described, SqlError *err);

MUST_CHECK bool prepared_find(const Session *session, const char *name, const Prepared **out,
                              SqlError *err);

/* The caller releases the tree, which is NULL for an empty statement. */
MUST_CHECK bool prepared_parse(const Prepared *prepared, Tree **out, SqlError *err);

/* Fails if a table has changed so that the client would misread the rows. */
MUST_CHECK bool prepared_check_shape(const Prepared *prepared, const Shape *now, SqlError *err);

/* There need be no such statement. */
void prepared_remove(Session *session, const char *name);

/* All but the unnamed one. */
void prepared_remove_named(Session *session);

#endif
