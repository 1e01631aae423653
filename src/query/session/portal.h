/* A statement with its arguments, on its way to being run. Every statement goes through one,
 * whichever protocol brought it. A cursor is one too. */
#ifndef WALBERG_QUERY_SESSION_PORTAL_H
#define WALBERG_QUERY_SESSION_PORTAL_H

#include "query/session/plan.h"

/* A session that has reached either gets no more portals with names. It needs the one without, to
 * get out of that state. */
#define PORTALS_BYTES_MAX (64 * MIB)

enum {
    PORTALS_MAX = 256
};

typedef struct Portal Portal;

typedef bool PortalStep(Session *session, Portal *portal, SqlError *err);

/* What one kind of statement does. Any step may be NULL. */
typedef struct {
    const char *kind; /* of its node */
    const char *tag;
    bool is_counted;  /* the number of rows follows the tag */
    PortalStep *open; /* checks it and gives it its shape, and changes nothing */
    PortalStep *run;  /* once, before the first row */
    /* As rows_next. Without it, the rows are those that `run` has stored. */
    bool (*next)(Session *session, Portal *portal, Slice *row, SqlError *err);
} StatementKind;

struct Portal {
    size_t references;
    Arena arena;
    Tree *statement;           /* wrapped; NULL if it is empty */
    const StatementKind *kind; /* once it is open */
    Slice source;              /* the statement's text */
    Arguments arguments;
    Shape shape;
    const char *tag;
    uint64_t count; /* for the tag: the rows since it was last told to run */
    bool has_run;
    bool is_closed;
    Tree *made; /* a tree of its own making, for `plan` */
    Plan *plan;
    Buffer stored;
    size_t stored_offset;
    const char *name;
    /* Once the session has it: */
    uint64_t number;
    size_t bytes;
    bool is_held;
    uint64_t position; /* the rows that it has given */
    bool is_at_end;
    /* Of a FETCH: */
    Portal *cursor;
    uint64_t rows_wanted;
};

typedef struct {
    LIST(Portal *) list;
    uint64_t next_number;
} PortalSet;

/* Keeps a reference to the statement, and copies the rest. */
Portal *portal_create(Tree *statement, Slice source, const Arguments *arguments);
MUST_CHECK bool portal_open(Session *session, Portal *portal, SqlError *err);

/* Writes up to `rows_max` rows, or all if that is 0, and then the message that ends them. After
 * a failure it cannot be run again, nor can the cursor that it fetches from. */
MUST_CHECK bool portal_run(Session *session, Portal *portal, uint64_t rows_max, SqlError *err);

/* The next row of an open portal that has rows. */
MUST_CHECK bool portal_next(Session *session, Portal *portal, Slice *row, SqlError *err);

/* Takes NULL. */
void portal_release(Portal *portal);

/* Gives it to the session under a name, which may be "". It takes a reference of its own. */
MUST_CHECK bool portals_add(Session *session, const char *name, Portal *portal, SqlError *err);

/* `noun` is what the error calls it. */
MUST_CHECK bool portals_find(const Session *session, const char *noun, const char *name,
                             Portal **out, SqlError *err);

/* These end their queries at once. There need be no such portal. */
void portals_close(Session *session, const char *name);
void portals_close_from(Session *session, uint64_t first_number);
void portals_close_unheld(Session *session);

/* Gives it columns of type text. */
void portal_shape_as_text(Portal *portal, const char *const *names, size_t count);

/* A copy in `arena`, in the formats that the arguments ask for. */
Shape shape_copy(const Shape *shape, const Arguments *arguments, Arena *arena);

#endif
