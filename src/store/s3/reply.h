/* Reads what S3 answers. Each gives false for bytes that are not what it reads. */
#ifndef WALBERG_STORE_S3_REPLY_H
#define WALBERG_STORE_S3_REPLY_H

#include "base/arena.h"
#include "base/property.h"

/* What the reply leaves out is "". */
typedef struct {
    const char *code;
    const char *message;
    const char *region; /* the bucket's */
    const char *key;
} S3Fault;

typedef struct {
    const S3Fault *items;
    size_t count;
} S3Faults;

typedef struct {
    uint64_t bytes;     /* 0 if unknown */
    int64_t written_ms; /* the end of that second; INT64_MAX if unknown */
} S3Facts;

typedef struct {
    TextList keys;          /* decoded */
    const S3Facts *facts;   /* one for each key */
    TextList prefixes;      /* likewise, each with its slash */
    const char *next_token; /* NULL on the last page */
} S3Page;

typedef struct {
    uint64_t first;
    uint64_t last;
} S3Range;

MUST_CHECK bool s3_reply_fault(Slice body, Arena *arena, S3Fault *out);
MUST_CHECK bool s3_reply_page(Slice body, Arena *arena, S3Page *out);
MUST_CHECK bool s3_reply_upload_id(Slice body, Arena *arena, const char **out);
MUST_CHECK bool s3_reply_is_completion(Slice body, Arena *arena);

/* The keys that a bulk delete did not remove. */
MUST_CHECK bool s3_reply_undeleted(Slice body, Arena *arena, S3Faults *out);

/* A Content-Range header, or NULL. */
MUST_CHECK bool s3_reply_range(const char *header, Arena *arena, S3Range *out);

#endif
