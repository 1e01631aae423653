/* Sorts by 16 bytes at a time. Rows that tie are sorted again from where they first differ. */
#include "lake/iceberg/sort/spelling_sort.h"

#include "lake/iceberg/index/key_sort.h"

/* Entries whose spellings are the same up to `depth`. */
typedef struct {
    KeyEntry *entries;
    size_t count;
    size_t depth;
} Tie;

typedef LIST(Tie) Ties;

static inline Slice rest_of(const Column *spellings, const KeyEntry *entry, size_t depth)
{
    Slice whole = column_bytes(spellings, entry->row);

    return whole.size > depth ? slice_make(whole.data + depth, whole.size - depth) : (Slice){0};
}

static inline Key key_of(Slice bytes)
{
    uint64_t words[2] = {0};

    if (bytes.size >= sizeof words)
        memcpy(words, bytes.data, sizeof words);
    else if (bytes.size > 0)
        memcpy(words, bytes.data, bytes.size);
    return (Key){__builtin_bswap64(words[0]), __builtin_bswap64(words[1])};
}

/* How many more bytes they all have in common. */
static size_t shared_size(const Column *spellings, Tie tie)
{
    Slice first = rest_of(spellings, &tie.entries[0], tie.depth);

    for (size_t i = 1; i < tie.count && first.size > 0; i++) {
        Slice other = rest_of(spellings, &tie.entries[i], tie.depth);
        size_t size = 0;

        while (size < MIN_OF(first.size, other.size) && first.data[size] == other.data[size])
            size++;
        first.size = size;
    }
    return first.size;
}

static void break_tie(const Column *spellings, Tie tie, Ties *open)
{
    KeyEntry *entries = tie.entries;
    size_t depth = tie.depth + (tie.depth > 0 ? shared_size(spellings, tie) : 0);

    for (size_t i = 0; i < tie.count; i++)
        entries[i].key = key_of(rest_of(spellings, &entries[i], depth));
    key_sort(entries, tie.count);
    depth += sizeof(Key);
    for (size_t start = 0, end = 1; start < tie.count; start = end++) {
        while (end < tie.count && key_equal(entries[end].key, entries[start].key))
            end++;
        if (end - start > 1 && rest_of(spellings, &entries[start], depth).size > 0)
            LIST_PUSH(open, (Tie){entries + start, end - start, depth});
    }
}

void spelling_sort(const Column *spellings, uint32_t *rows)
{
    size_t count = spellings->count;
    KeyEntry *entries = NEW_ARRAY(KeyEntry, count);
    Ties open = {0};

    CHECK(count <= UINT32_MAX);
    for (size_t i = 0; i < count; i++)
        entries[i].row = (uint32_t)i;
    break_tie(spellings, (Tie){entries, count, 0}, &open);
    while (open.count > 0)
        break_tie(spellings, open.items[--open.count], &open);
    for (size_t i = 0; i < count; i++)
        rows[i] = entries[i].row;
    free(open.items);
    free(entries);
}
