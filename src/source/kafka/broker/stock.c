#include "source/kafka/broker/stock.h"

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

static Copy *make_room(Stock *stock, size_t size)
{
    Copy *copy = stock->spare;

    stock->spare = NULL;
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

static Loan take_loan(Stock *stock)
{
    Loan loan = stock->loans.items[stock->next_loan++];

    stock->lent_bytes -= stock_weigh(loan.message);
    return loan;
}

static void copy_loan(Stock *stock)
{
    Loan loan = take_loan(stock);
    const rd_kafka_message_t *lent = loan.message;
    Copy *copy = make_room(stock, lent->key_len + lent->len);

    copy->loan = loan;
    copy->headers = NULL;
    copy->message = (Message){
        .topic = stock->topic,
        .partition = lent->partition,
        .offset = lent->offset,
        .timestamp_ms = rd_kafka_message_timestamp(lent, NULL),
        .key = copy_bytes(copy->bytes, lent->key, lent->key_len),
        .value = copy_bytes(copy->bytes + lent->key_len, lent->payload, lent->len),
        .find_header = find_header,
        .handle = copy,
    };
    copy->next = NULL;
    *(stock->first == NULL ? &stock->first : &stock->last->next) = copy;
    stock->last = copy;
    stock->copied_bytes += weigh_copy(copy);
}

void stock_push(Stock *stock, Loan loan)
{
    size_t left = stock->loans.count - stock->next_loan;

    if (stock->next_loan > left) {
        memmove(stock->loans.items, stock->loans.items + stock->next_loan, left * sizeof(Loan));
        stock->loans.count = left;
        stock->next_loan = 0;
    }
    LIST_PUSH(&stock->loans, loan);
    stock->lent_bytes += stock_weigh(loan.message);
}

const Message *stock_peek(Stock *stock)
{
    if (stock_is_empty(stock))
        return NULL;
    if (stock->first == NULL)
        copy_loan(stock);
    return &stock->first->message;
}

void stock_pop(Stock *stock)
{
    CHECK(stock_peek(stock) != NULL);
    Copy *copy = stock->first;

    stock->first = copy->next;
    stock->copied_bytes -= weigh_copy(copy);
    if (copy->loan.message != NULL)
        rd_kafka_message_destroy(copy->loan.message);
    if (copy->headers != NULL)
        rd_kafka_headers_destroy(copy->headers);
    if (stock->spare == NULL && copy->capacity <= SPARE_BYTES_MAX)
        stock->spare = copy;
    else
        free(copy);
}

int64_t stock_offset(const Stock *stock)
{
    CHECK(!stock_is_empty(stock));
    return stock->first != NULL ? stock->first->message.offset
                                : stock->loans.items[stock->next_loan].message->offset;
}

static void drop_loans(Stock *stock)
{
    while (stock->next_loan < stock->loans.count)
        rd_kafka_message_destroy(take_loan(stock).message);
    free(stock->loans.items);
    memset(&stock->loans, 0, sizeof stock->loans);
    stock->next_loan = 0;
}

int64_t stock_settle(Stock *stock, uint64_t arrival, size_t bytes_max)
{
    if (stock->first != NULL && stock->first->loan.arrival < arrival)
        take_headers(stock->first);
    while (stock->next_loan < stock->loans.count) {
        const Loan *loan = &stock->loans.items[stock->next_loan];
        int64_t offset = loan->message->offset;

        if (loan->arrival >= arrival)
            break;
        if (stock->first != NULL && stock->copied_bytes >= bytes_max) {
            drop_loans(stock);
            return offset;
        }
        copy_loan(stock);
        take_headers(stock->last);
    }
    return -1;
}

void stock_free(Stock *stock)
{
    drop_loans(stock);
    while (stock->first != NULL)
        stock_pop(stock);
    free(stock->spare);
    stock->spare = NULL;
}
