/* One table at the muster: whether it can go on from its position, and if not, why. */
#ifndef WALBERG_PIPELINE_MEMBER_H
#define WALBERG_PIPELINE_MEMBER_H

#include "pipeline/session.h"

/* A mirror while its table is being opened. */
typedef struct Member {
    Mirror *mirror;
    struct Member *partner; /* that of its companion, or of its head; may be NULL */
    const Roll *roll;
    const RollEntry *entry; /* NULL if the roll has none of its name */
    bool is_left;           /* its name is another's, so it is not opened */
    bool is_former;         /* the source has no table that goes to its name */
    Error *failure;         /* of its own */
    Error *gap;             /* that is its cause */
    const char *cause;
} Member;

/* For a head. Opens and judges its tables. A gap, or a failure of that table alone, is kept in the
 * member, for the caller to weigh and free. Any thread. */
MUST_CHECK bool member_open(const Session *session, Member *member, Error *err);

/* Makes that its cause. */
void member_take_gap(Member *member, const Error *gap);

/* For two former members that were opened apart, and are the mirror and the log of one table. */
void member_pair(const Session *session, Member *head, Member *log);

/* Gives it a park if it is set aside, and returns what the source is to be told of it. */
StoredTable member_settle(const Session *session, const Member *member, Arena *arena);

#endif
