#include "source/kafka/broker/stock.h"

#include "base/buffer.h"
#include "base/reader.h"

#define SPARE_BYTES_MAX (64 * KIB)
#define WRITE_BYTES (256 * KIB)
#define ABSENT UINT64_MAX /* as the size of a null */

struct Copy {
    Message message;
    Copy *next;
    Loan loan;      /* kept for a while, since its headers are costly to unpack and seldom wanted */
    bool is_pinned; /* the message's bytes are the loan's */
    rd_kafka_headers_t *headers;
    size_t capacity;
    uint8_t bytes[];
};

/* In the file, before the key, the value, and each header's name and value. */
typedef struct {
    int64_t offset;
    int64_t timestamp_ms;
    uint64_t size;
} SpillHead;

static void take_headers(Copy *copy)
{
    if (copy->loan.message == NULL || copy->headers != NULL)
        return;
    if (rd_kafka_message_detach_headers(copy->loan.message, &copy->headers) !=
        RD_KAFKA_RESP_ERR_NO_ERROR)
        copy->headers = NULL;
}

static void end_loan(Copy *copy)
{
    if (copy->loan.message == NULL || copy->is_pinned)
        return;
    take_headers(copy);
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

static size_t weigh_copy(const Copy *copy)
{
    return sizeof *copy + copy->capacity + MESSAGE_OVERHEAD_BYTES;
}

/* The caller sets the key and the value. */
static Copy *add_copy(Stock *stock, size_t size, int64_t offset, int64_t timestamp_ms)
{
    Copy *copy = stock->spare;

    stock->spare = NULL;
    if (copy == NULL || copy->capacity < size) {
        free(copy);
        copy = memory_resize(NULL, 1, sizeof *copy + size);
        copy->capacity = size;
    }
    copy->message = (Message){.topic = stock->topic,
                              .partition = stock->partition,
                              .offset = offset,
                              .timestamp_ms = timestamp_ms,
                              .find_header = find_header,
                              .handle = copy};
    copy->next = NULL;
    copy->loan = (Loan){0};
    copy->is_pinned = false;
    copy->headers = NULL;
    *(stock->first == NULL ? &stock->first : &stock->last->next) = copy;
    stock->last = copy;
    stock->copied_bytes += weigh_copy(copy);
    return copy;
}

static Loan take_loan(Stock *stock)
{
    Loan loan = stock->loans.items[stock->next_loan++];

    stock->lent_bytes -= stock_weigh(loan.message);
    return loan;
}

static Slice move_bytes(uint8_t *room, Slice bytes)
{
    return bytes.data == NULL ? bytes
                              : slice_make(memcpy(room, bytes.data, bytes.size), bytes.size);
}

static void copy_loan(Stock *stock, bool pins)
{
    Loan loan = take_loan(stock);
    Slice key = slice_make(loan.message->key, loan.message->key_len);
    Slice value = slice_make(loan.message->payload, loan.message->len);
    Copy *copy = add_copy(stock, pins ? 0 : key.size + value.size, loan.message->offset,
                          rd_kafka_message_timestamp(loan.message, NULL));

    copy->loan = loan;
    copy->is_pinned = pins;
    copy->message.key = pins ? key : move_bytes(copy->bytes, key);
    copy->message.value = pins ? value : move_bytes(copy->bytes + key.size, value);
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
    if (stock->first == NULL && stock->spilled_bytes == 0 && stock->lent_bytes > 0)
        copy_loan(stock, stock->may_pin);
    return stock->first != NULL ? &stock->first->message : NULL;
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
    if (stock->first != NULL)
        return stock->first->message.offset;
    return stock->spilled_bytes > 0 ? stock->spilled_offset
                                    : stock->loans.items[stock->next_loan].message->offset;
}

static void append_part(Buffer *out, const void *data, size_t size)
{
    uint64_t told = data != NULL ? size : ABSENT;

    buffer_append(out, &told, sizeof told);
    if (data != NULL)
        buffer_append(out, data, size);
}

static Slice read_part(Reader *reader)
{
    uint64_t size = reader_u64_le(reader);

    return size == ABSENT ? (Slice){0} : reader_slice(reader, size);
}

static void append_message(Buffer *out, const rd_kafka_message_t *message)
{
    size_t start = out->size;
    rd_kafka_headers_t *headers;
    const char *name;
    const void *value;
    size_t size;

    buffer_extend(out, sizeof(SpillHead));
    append_part(out, message->key, message->key_len);
    append_part(out, message->payload, message->len);
    if (rd_kafka_message_headers(message, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR) {
        for (size_t i = 0; rd_kafka_header_get_all(headers, i, &name, &value, &size) == 0; i++) {
            append_part(out, name, strlen(name));
            append_part(out, value, size);
        }
    }
    SpillHead head = {message->offset, rd_kafka_message_timestamp(message, NULL),
                      out->size - start - sizeof head};

    memcpy(out->data + start, &head, sizeof head);
}

static void forget_loans(Stock *stock)
{
    while (stock->lent_bytes > 0)
        rd_kafka_message_destroy(take_loan(stock).message);
    free(stock->loans.items);
    memset(&stock->loans, 0, sizeof stock->loans);
    stock->next_loan = 0;
}

static bool spill_loans(Stock *stock, Error *err)
{
    uint64_t start = stock->scratch->size;
    Buffer bytes = {0};
    bool ok = true;

    if (stock->spilled_bytes == 0)
        stock->spilled_offset = stock->loans.items[stock->next_loan].message->offset;
    for (size_t i = stock->next_loan; ok && i < stock->loans.count; i++) {
        append_message(&bytes, stock->loans.items[i].message);
        if (bytes.size >= WRITE_BYTES || i + 1 == stock->loans.count) {
            ok = scratch_append(stock->scratch, buffer_slice(&bytes), err);
            bytes.size = 0;
        }
    }
    buffer_free(&bytes);
    if (!ok)
        return false;
    LIST_PUSH(&stock->spills, (Spill){start, start, stock->scratch->size});
    stock->spilled_bytes += stock->scratch->size - start;
    forget_loans(stock);
    return true;
}

bool stock_settle(Stock *stock, uint64_t arrival, size_t bytes_max, Error *err)
{
    if (stock->first != NULL && stock->first->loan.arrival < arrival)
        end_loan(stock->first);
    while (stock->lent_bytes > 0 && stock->loans.items[stock->next_loan].arrival < arrival) {
        if (stock->copied_bytes >= bytes_max || stock->spilled_bytes > 0)
            return spill_loans(stock, err);
        copy_loan(stock, false);
        end_loan(stock->last);
    }
    return true;
}

static void unpack(Copy *copy, size_t size)
{
    Reader reader = reader_over(slice_make(copy->bytes, size));

    copy->message.key = read_part(&reader);
    copy->message.value = read_part(&reader);
    while (reader.left > 0) {
        Slice name = read_part(&reader);
        Slice value = read_part(&reader);

        if (copy->headers == NULL)
            copy->headers = rd_kafka_headers_new(1);
        (void)rd_kafka_header_add(copy->headers, (const char *)name.data, (ssize_t)name.size,
                                  value.data, (ssize_t)value.size);
    }
    CHECK(!reader.failed);
}

static void forget_spill(Stock *stock)
{
    Spill *spills = stock->spills.items;

    scratch_forget(stock->scratch, spills[0].start, spills[0].end - spills[0].start);
    memmove(spills, spills + 1, --stock->spills.count * sizeof *spills);
}

bool stock_restore(Stock *stock, Error *err)
{
    Spill *spill = &stock->spills.items[0];
    SpillHead head;

    if (!scratch_read(stock->scratch, spill->next, &head, sizeof head, err))
        return false;
    CHECK(sizeof head + head.size <= spill->end - spill->next);
    Copy *copy = add_copy(stock, head.size, head.offset, head.timestamp_ms);

    if (!scratch_read(stock->scratch, spill->next + sizeof head, copy->bytes, head.size, err)) {
        stock_pop(stock);
        return false;
    }
    unpack(copy, head.size);
    stock->spilled_offset = head.offset + 1;
    stock->spilled_bytes -= sizeof head + head.size;
    spill->next += sizeof head + head.size;
    if (spill->next == spill->end)
        forget_spill(stock);
    return true;
}

void stock_free(Stock *stock)
{
    while (stock->spills.count > 0)
        forget_spill(stock);
    forget_loans(stock);
    while (stock->first != NULL)
        stock_pop(stock);
    free(stock->spills.items);
    free(stock->spare);
}
