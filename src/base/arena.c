#include "base/arena.h"

#include <stdalign.h>

#include "base/buffer.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#endif

#define BLOCK_SIZE_MIN ((size_t)512)
#define BLOCK_SIZE_MAX (256 * KIB)

struct ArenaBlock {
    ArenaBlock *older;
    size_t used;
    size_t size;
    alignas(max_align_t) uint8_t bytes[];
};

static ArenaBlock *add_block(Arena *arena, size_t needed)
{
    size_t usual = arena->newest ? MIN_OF(arena->newest->size * 2, BLOCK_SIZE_MAX) : BLOCK_SIZE_MIN;
    size_t size = MAX_OF(usual, needed);
    ArenaBlock *block = memory_resize(NULL, 1, sizeof(ArenaBlock) + size);

    *block = (ArenaBlock){.older = arena->newest, .size = size};
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    arena->newest = block;
    return block;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t total;

    CHECK(!__builtin_mul_overflow(count, size, &total) && total < SIZE_MAX / 2);
    size_t padded = (total + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    ArenaBlock *block = arena->newest;

    if (block == NULL || padded > block->size - block->used)
        block = add_block(arena, padded);
    uint8_t *memory = block->bytes + block->used;
    block->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, total);
    return memset(memory, 0, total);
}

char *arena_slice_text(Arena *arena, Slice bytes)
{
    char *copy = arena_alloc(arena, bytes.size + 1, 1);

    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    return copy;
}

Slice arena_slice(Arena *arena, Slice bytes)
{
    return slice_make(arena_slice_text(arena, bytes), bytes.size);
}

char *arena_text(Arena *arena, const char *text)
{
    return arena_slice_text(arena, slice_of_text(text));
}

char *arena_optional_text(Arena *arena, const char *text)
{
    return text != NULL ? arena_text(arena, text) : NULL;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    char *copy = arena_slice_text(arena, buffer_slice(&text));
    buffer_free(&text);
    return copy;
}

static void free_blocks(ArenaBlock *block)
{
    while (block != NULL) {
        ArenaBlock *older = block->older;

        free(block);
        block = older;
    }
}

void arena_reset(Arena *arena)
{
    ArenaBlock *kept = arena->newest;

    if (kept == NULL || kept->size > BLOCK_SIZE_MAX) {
        arena_free(arena);
        return;
    }
    free_blocks(kept->older);
    kept->older = NULL;
    kept->used = 0;
    ASAN_POISON_MEMORY_REGION(kept->bytes, kept->size);
}

void arena_free(Arena *arena)
{
    free_blocks(arena->newest);
    arena->newest = NULL;
}

size_t arena_size(const Arena *arena)
{
    size_t size = 0;

    for (const ArenaBlock *block = arena->newest; block != NULL; block = block->older)
        size += sizeof *block + block->size;
    return size;
}
