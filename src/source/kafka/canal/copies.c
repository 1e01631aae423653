#include "source/kafka/canal/copies.h"

#include <xxhash.h>

enum {
    TABLES_MAX = 1024, /* with no key, in one partition; past that, one takes another's place */
    RETRY_PAUSE_MS = 200,
};

struct TableSending {
    uint64_t table;
    int64_t first_offset;
    uint64_t highest_ts;
    uint64_t last_ts;
    uint64_t first_row; /* of that transaction */
    int64_t last_sent_ms;
};

static const Datum *value_of(const Datum *row, Slice name)
{
    DATUM_FOR_EACH(value, row)
    {
        if (slice_equal(value->name, name))
            return value;
    }
    return NULL;
}

/* Any other key makes its message a bad one, when it is delivered. */
static bool has_plain_key(const Event *event)
{
    const Datum *row = event->after != NULL ? event->after : event->before;

    if (event->key_names == NULL)
        return false;
    DATUM_FOR_EACH(name, event->key_names)
    {
        if (!datum_is(value_of(row, name->text), DATUM_STRING))
            return false;
    }
    return true;
}

bool copies_is_key_change(const Event *event)
{
    if (event->kind != EVENT_UPDATE || !has_plain_key(event))
        return false;
    DATUM_FOR_EACH(name, event->key_names)
    {
        const Datum *old = value_of(event->before, name->text);

        if (datum_is(old, DATUM_STRING) &&
            !slice_equal(old->text, value_of(event->after, name->text)->text))
            return true;
    }
    return false;
}

/* With its size first, whole numbers sort by their value. */
static void append_part(Buffer *identity, Slice part)
{
    buffer_append_varint(identity, part.size);
    buffer_append_slice(identity, part);
}

static void append_key(Buffer *identity, const Event *event, HeldRank rank)
{
    DATUM_FOR_EACH(name, event->key_names)
    {
        const Datum *value = rank == RANK_DELETE ? value_of(event->before, name->text) : NULL;

        if (!datum_is(value, DATUM_STRING))
            value = value_of(event->after, name->text);
        append_part(identity, value->text);
    }
}

static uint64_t hash(const Buffer *bytes)
{
    return XXH3_64bits(bytes->data, bytes->size);
}

static void append_row_digest(Buffer *identity, const Event *event)
{
    size_t start = identity->size;

    if (event->before != NULL)
        datum_format(event->before, identity);
    if (event->after != NULL)
        datum_format(event->after, identity);
    XXH128_hash_t digest = XXH3_128bits(identity->data + start, identity->size - start);

    identity->size = start;
    buffer_append(identity, &digest, sizeof digest);
}

static TableSending *find_table(Sendings *sendings, uint64_t table, int64_t offset)
{
    for (size_t i = 0; i < sendings->count; i++)
        if (sendings->items[i].table == table)
            return &sendings->items[i];
    TableSending fresh = {.table = table, .first_offset = offset};

    if (sendings->count == TABLES_MAX) {
        sendings->items[table % TABLES_MAX] = fresh;
        return &sendings->items[table % TABLES_MAX];
    }
    LIST_PUSH(sendings, fresh);
    return &sendings->items[sendings->count - 1];
}

/* A retry goes back to a transaction that was passed, or pauses and starts the same one again. */
static int64_t follow_sending(TableSending *state, const Event *event, uint64_t row)
{
    bool is_same = event->commit_ts == state->last_ts;

    if (is_same ? row == state->first_row && event->sent_ms - state->last_sent_ms >= RETRY_PAUSE_MS
                : event->commit_ts <= state->highest_ts)
        state->first_offset = event->message->offset;
    if (!is_same)
        state->first_row = row;
    state->highest_ts = MAX_OF(state->highest_ts, event->commit_ts);
    state->last_ts = event->commit_ts;
    state->last_sent_ms = event->sent_ms;
    return state->first_offset;
}

int64_t copies_identify(Sendings *sendings, const Event *event, HeldRank rank, Buffer *identity)
{
    identity->size = 0;
    append_part(identity, event->space);
    append_part(identity, event->table);
    if (rank == RANK_DDL) {
        /* With no identity, statements stay in the order that they were sent. */
        append_part(identity, event->statement);
        uint64_t digest = hash(identity);

        identity->size = 0;
        return (int64_t)digest;
    }
    if (has_plain_key(event)) {
        append_key(identity, event, rank);
    } else if (event->row_id.size > 0) {
        append_part(identity, event->row_id);
    } else {
        TableSending *state = find_table(sendings, hash(identity), event->message->offset);

        append_row_digest(identity, event);
        return follow_sending(state, event, hash(identity));
    }
    return event->message->offset;
}

static bool is_new_statement(Sieve *sieve, int64_t digest)
{
    for (size_t i = 0; i < sieve->statements.count; i++)
        if (sieve->statements.items[i] == digest)
            return false;
    LIST_PUSH(&sieve->statements, digest);
    return true;
}

bool sieve_passes(Sieve *sieve, const Held *held)
{
    const Held *last = (const Held *)(const void *)sieve->last.data;
    bool is_alike = last != NULL && held_compare_turns(last, held) == 0 &&
                    slice_equal(held_identity(last), held_identity(held));

    if (!is_alike) {
        sieve->count_passed = 0;
        sieve->statements.count = 0;
    }
    if (!is_alike || last->partition != held->partition || last->sending != held->sending)
        sieve->count_in_sending = 0;
    sieve->last.size = 0;
    buffer_append(&sieve->last, held, sizeof *held + held->identity_size);
    if (held->rank == RANK_DDL)
        return is_new_statement(sieve, held->sending);
    if (held->rank != RANK_BAD && ++sieve->count_in_sending <= sieve->count_passed)
        return false;
    sieve->count_passed++;
    return true;
}

void sieve_free(Sieve *sieve)
{
    buffer_free(&sieve->last);
    free(sieve->statements.items);
}
