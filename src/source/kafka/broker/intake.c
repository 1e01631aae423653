#include "source/kafka/broker/intake.h"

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

static Copy *make_room(Intake *intake, size_t size)
{
    Copy *copy = intake->spare;

    intake->spare = NULL;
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

static Loan take_loan(Intake *intake)
{
    Loan loan = intake->loans.items[intake->next_loan++];

    intake->lent_bytes -= intake_weigh(loan.message);
    return loan;
}

static void copy_loan(Intake *intake)
{
    Loan loan = take_loan(intake);
    const rd_kafka_message_t *lent = loan.message;
    Copy *copy = make_room(intake, lent->key_len + lent->len);

    copy->loan = loan;
    copy->headers = NULL;
    copy->message = (Message){
        .topic = intake->topic,
        .partition = lent->partition,
        .offset = lent->offset,
        .timestamp_ms = rd_kafka_message_timestamp(lent, NULL),
        .key = copy_bytes(copy->bytes, lent->key, lent->key_len),
        .value = copy_bytes(copy->bytes + lent->key_len, lent->payload, lent->len),
        .find_header = find_header,
        .handle = copy,
    };
    copy->next = NULL;
    *(intake->first == NULL ? &intake->first : &intake->last->next) = copy;
    intake->last = copy;
    intake->copied_bytes += weigh_copy(copy);
}

void intake_push(Intake *intake, Loan loan)
{
    size_t left = intake->loans.count - intake->next_loan;

    if (intake->next_loan > left) {
        memmove(intake->loans.items, intake->loans.items + intake->next_loan, left * sizeof(Loan));
        intake->loans.count = left;
        intake->next_loan = 0;
    }
    LIST_PUSH(&intake->loans, loan);
    intake->lent_bytes += intake_weigh(loan.message);
}

const Message *intake_peek(Intake *intake)
{
    if (intake_is_empty(intake))
        return NULL;
    if (intake->first == NULL)
        copy_loan(intake);
    return &intake->first->message;
}

void intake_pop(Intake *intake)
{
    CHECK(intake_peek(intake) != NULL);
    Copy *copy = intake->first;

    intake->first = copy->next;
    intake->copied_bytes -= weigh_copy(copy);
    if (copy->loan.message != NULL)
        rd_kafka_message_destroy(copy->loan.message);
    if (copy->headers != NULL)
        rd_kafka_headers_destroy(copy->headers);
    if (intake->spare == NULL && copy->capacity <= SPARE_BYTES_MAX)
        intake->spare = copy;
    else
        free(copy);
}

int64_t intake_offset(const Intake *intake)
{
    CHECK(!intake_is_empty(intake));
    return intake->first != NULL ? intake->first->message.offset
                                 : intake->loans.items[intake->next_loan].message->offset;
}

static void drop_loans(Intake *intake)
{
    while (intake->next_loan < intake->loans.count)
        rd_kafka_message_destroy(take_loan(intake).message);
    free(intake->loans.items);
    memset(&intake->loans, 0, sizeof intake->loans);
    intake->next_loan = 0;
}

int64_t intake_settle(Intake *intake, uint64_t arrival, size_t bytes_max)
{
    if (intake->first != NULL && intake->first->loan.arrival < arrival)
        take_headers(intake->first);
    while (intake->next_loan < intake->loans.count) {
        const Loan *loan = &intake->loans.items[intake->next_loan];
        int64_t offset = loan->message->offset;

        if (loan->arrival >= arrival)
            break;
        if (intake->first != NULL && intake->copied_bytes >= bytes_max) {
            drop_loans(intake);
            return offset;
        }
        copy_loan(intake);
        take_headers(intake->last);
    }
    return -1;
}

void intake_free(Intake *intake)
{
    drop_loans(intake);
    while (intake->first != NULL)
        intake_pop(intake);
    free(intake->spare);
    intake->spare = NULL;
}
