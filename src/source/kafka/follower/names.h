/* The lake's names for what the messages name. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_NAMES_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_NAMES_H

#include "base/arena.h"
#include "base/error.h"

enum {
    NAME_BYTES_MAX = 1024
};

/* A column of a table, or a member of a struct. */
typedef struct {
    const char *name;
    bool has_members; /* Iceberg knows those as `name.member`, which no other may be called */
} Sibling;

typedef LIST(Sibling) Siblings;

MUST_CHECK bool names_check(Slice name, Error *err);

/* `wanted` is UTF-8. It stays as it is unless it is empty, holds NUL, or engines would take it for
 * one of the siblings. */
const char *names_choose(Slice wanted, bool has_members, const Siblings *siblings, Arena *arena);

#endif
