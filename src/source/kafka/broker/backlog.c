#include "source/kafka/broker/backlog.h"

#define SPARE_BYTES_MAX (64 * KIB)

struct Copy {
    Message message;
    Copy *next;
    Loan loan; /* kept for a while, since its headers are costly to unpack and seldom wanted */
    rd_kafka_headers_t *headers;
    size_t capacity;
    uint8_t bytes[];
};

static void take_headers(Copy *copy)
{
    if (copy->loan.message == NULL)
        return;
    if (rd_kafka_message_detach_headers(copy->loan.message, &copy->headers) !=
        RD_KAFKA_RESP_ERR_NO_ERROR)
        copy->headers = NULL;
    rd_kafka_message_destroy(copy->loan.message);
    copy->loan.message = NULL;
}

static bool find_header(const Message *message, const char *name, Slice *out)
{
    Copy *copy = message->handle;
    const void *value;
    size_t size;

    take_headers(copy);
    if (copy->headers == NULL ||
        rd_kafka_header_get_last(copy->headers, name, &value, &size) != RD_KAFKA_RESP_ERR_NO_ERROR)
        return false;
    *out = slice_make(value, size);
    return true;
}

static Copy *make_room(Backlog *backlog, size_t size)
{
    Copy *copy = backlog->spare;

    backlog->spare = NULL;
    if (copy != NULL && copy->capacity >= size)
        return copy;
    free(copy);
    copy = memory_resize(NULL, 1, sizeof *copy + size);
    copy->capacity = size;
    return copy;
}

static size_t weigh_copy(const Copy *copy)
{
    return sizeof *copy + copy->capacity + MESSAGE_OVERHEAD_BYTES;
}

static Slice copy_bytes(uint8_t *room, const void *data, size_t size)
{
    return data == NULL ? (Slice){0} : slice_make(memcpy(room, data, size), size);
}

static Loan take_loan(Backlog *backlog)
{
    Loan loan = backlog->loans.items[backlog->next_loan++];

    backlog->lent_bytes -= backlog_weigh(loan.message);
    return loan;
}

static void copy_loan(Backlog *backlog)
{
    Loan loan = take_loan(backlog);
    const rd_kafka_message_t *lent = loan.message;
    Copy *copy = make_room(backlog, lent->key_len + lent->len);

    copy->loan = loan;
    copy->headers = NULL;
    copy->message = (Message){
        .topic = backlog->topic,
        .partition = lent->partition,
        .offset = lent->offset,
        .timestamp_ms = rd_kafka_message_timestamp(lent, NULL),
        .key = copy_bytes(copy->bytes, lent->key, lent->key_len),
        .value = copy_bytes(copy->bytes + lent->key_len, lent->payload, lent->len),
        .find_header = find_header,
        .handle = copy,
    };
    copy->next = NULL;
    *(backlog->first == NULL ? &backlog->first : &backlog->last->next) = copy;
    backlog->last = copy;
    backlog->copied_bytes += weigh_copy(copy);
}

void backlog_push(Backlog *backlog, Loan loan)
{
    size_t left = backlog->loans.count - backlog->next_loan;

    if (backlog->next_loan > left) {
        memmove(backlog->loans.items, backlog->loans.items + backlog->next_loan,
                left * sizeof(Loan));
        backlog->loans.count = left;
        backlog->next_loan = 0;
    }
    LIST_PUSH(&backlog->loans, loan);
    backlog->lent_bytes += backlog_weigh(loan.message);
}

const Message *backlog_peek(Backlog *backlog)
{
    if (backlog_is_empty(backlog))
        return NULL;
    if (backlog->first == NULL)
        copy_loan(backlog);
    return &backlog->first->message;
}

void backlog_pop(Backlog *backlog)
{
    CHECK(backlog_peek(backlog) != NULL);
    Copy *copy = backlog->first;

    backlog->first = copy->next;
    backlog->copied_bytes -= weigh_copy(copy);
    if (copy->loan.message != NULL)
        rd_kafka_message_destroy(copy->loan.message);
    if (copy->headers != NULL)
        rd_kafka_headers_destroy(copy->headers);
    if (backlog->spare == NULL && copy->capacity <= SPARE_BYTES_MAX)
        backlog->spare = copy;
    else
        free(copy);
}

int64_t backlog_offset(const Backlog *backlog)
{
    CHECK(!backlog_is_empty(backlog));
    return backlog->first != NULL ? backlog->first->message.offset
                                  : backlog->loans.items[backlog->next_loan].message->offset;
}

static void drop_loans(Backlog *backlog)
{
    while (backlog->next_loan < backlog->loans.count)
        rd_kafka_message_destroy(take_loan(backlog).message);
    free(backlog->loans.items);
    memset(&backlog->loans, 0, sizeof backlog->loans);
    backlog->next_loan = 0;
}

int64_t backlog_settle(Backlog *backlog, uint64_t arrival, size_t bytes_max)
{
    if (backlog->first != NULL && backlog->first->loan.arrival < arrival)
        take_headers(backlog->first);
    while (backlog->next_loan < backlog->loans.count) {
        const Loan *loan = &backlog->loans.items[backlog->next_loan];
        int64_t offset = loan->message->offset;

        if (loan->arrival >= arrival)
            break;
        if (backlog->first != NULL && backlog->copied_bytes >= bytes_max) {
            drop_loans(backlog);
            return offset;
        }
        copy_loan(backlog);
        take_headers(backlog->last);
    }
    return -1;
}

void backlog_free(Backlog *backlog)
{
    drop_loans(backlog);
    while (backlog->first != NULL)
        backlog_pop(backlog);
    free(backlog->spare);
    backlog->spare = NULL;
}
