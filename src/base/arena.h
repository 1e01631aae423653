/* Memory that is released all at once. Zeroed is empty. Not for several threads at a time. */
#ifndef WALBERG_BASE_ARENA_H
#define WALBERG_BASE_ARENA_H

#include "base/memory.h"
#include "base/slice.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *newest;
} Arena;

/* Cleared, and aligned for any type. */
MUST_CHECK NEVER_NULL void *arena_alloc(Arena *arena, size_t count, size_t size);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Copies. Each is followed by a NUL. */
Slice arena_slice(Arena *arena, Slice bytes);
NEVER_NULL char *arena_text(Arena *arena, const char *text);
NEVER_NULL char *arena_slice_text(Arena *arena, Slice bytes);
NEVER_NULL char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* NULL gives NULL. */
char *arena_optional_text(Arena *arena, const char *text);

/* The memory that it has taken. */
size_t arena_size(const Arena *arena);

/* Ends the life of all that was allocated. A reset keeps one block for the next use. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#endif
