#include "source/mysql_position.h"

#include "base/scan.h"
#include "base/text.h"
#include "row/type.h"

/* For distances, which are guesses but within one file. */
#define TRANSACTION_BYTES KIB
#define FILE_BYTES (128 * MIB)

void my_position_free(MyPosition *position)
{
    free(position->intervals.items);
    free(position->domains.items);
    *position = (MyPosition){0};
}

void my_position_clear(MyPosition *position, MyPositionKind kind)
{
    position->kind = kind;
    position->intervals.count = 0;
    position->domains.count = 0;
    position->file[0] = '\0';
    position->offset = 0;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

int my_interval_compare_writers(const MyInterval *a, const MyInterval *b)
{
    int order = memcmp(a->uuid, b->uuid, sizeof a->uuid);

    return order != 0 ? order : memcmp(a->tag, b->tag, sizeof a->tag);
}

static int compare_intervals(const void *left, const void *right)
{
    const MyInterval *a = left;
    const MyInterval *b = right;
    int order = my_interval_compare_writers(a, b);

    return order != 0 ? order : compare_numbers(a->first, b->first);
}

static int compare_domains(const void *left, const void *right)
{
    return compare_numbers(((const MyDomain *)left)->domain, ((const MyDomain *)right)->domain);
}

/* Whether `later`, which does not start before `interval`, can become a part of it. */
static bool adjoins(const MyInterval *interval, const MyInterval *later)
{
    return later->first <= interval->last + 1 && my_interval_compare_writers(interval, later) == 0;
}

static void normalize_intervals(MyPosition *position)
{
    MyInterval *items = position->intervals.items;
    size_t kept = 0;

    qsort(items, position->intervals.count, sizeof *items, compare_intervals);
    for (size_t i = 0; i < position->intervals.count; i++) {
        if (kept > 0 && adjoins(&items[kept - 1], &items[i]))
            items[kept - 1].last = MAX_OF(items[kept - 1].last, items[i].last);
        else
            items[kept++] = items[i];
    }
    position->intervals.count = kept;
}

static void normalize_domains(MyPosition *position)
{
    MyDomain *items = position->domains.items;
    size_t kept = 0;

    qsort(items, position->domains.count, sizeof *items, compare_domains);
    for (size_t i = 0; i < position->domains.count; i++) {
        if (kept == 0 || items[kept - 1].domain != items[i].domain)
            items[kept++] = items[i];
        else if (items[i].sequence > items[kept - 1].sequence)
            items[kept - 1] = items[i];
    }
    position->domains.count = kept;
}

void my_position_normalize(MyPosition *position)
{
    if (position->intervals.count > 1)
        normalize_intervals(position);
    if (position->domains.count > 1)
        normalize_domains(position);
}

/* How many of its intervals start no later than that one. */
static size_t count_up_to(const MyPosition *position, const MyInterval *interval)
{
    size_t low = 0;
    size_t high = position->intervals.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (compare_intervals(&position->intervals.items[middle], interval) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static MyDomain *find_domain(const MyPosition *position, const MyDomain *wanted)
{
    if (position->domains.count == 0)
        return NULL;
    return bsearch(wanted, position->domains.items, position->domains.count, sizeof *wanted,
                   compare_domains);
}

/* A file's name is a stem, a point and a number. */
static bool split_name(Slice name, Slice *stem, uint64_t *number)
{
    const uint8_t *point = name.size > 0 ? memrchr(name.data, '.', name.size) : NULL;

    if (point == NULL)
        return false;
    *stem = scan_bytes(&name, (size_t)(point - name.data) + 1);
    return scan_unsigned(&name, UINT32_MAX, number) && name.size == 0;
}

bool my_position_set_file(MyPosition *position, Slice name, uint64_t offset)
{
    Slice stem;
    uint64_t number;

    if (name.size > MY_FILE_NAME_MAX || !split_name(name, &stem, &number) ||
        memchr(name.data, '\0', name.size) != NULL || !text_is_utf8(name))
        return false;
    my_position_clear(position, MY_POSITION_OFFSET);
    memcpy(position->file, name.data, name.size);
    position->file[name.size] = '\0';
    position->offset = offset;
    return true;
}

uint32_t my_position_file_number(const MyPosition *position)
{
    Slice stem;
    uint64_t number;

    CHECK(split_name(slice_of_text(position->file), &stem, &number));
    return (uint32_t)number;
}

/* How many files `to` is ahead. It fails if the two are not of one series. */
static bool count_files(const MyPosition *from, const MyPosition *to, int64_t *out)
{
    Slice stems[2];
    uint64_t numbers[2];

    *out = 0;
    if (strcmp(from->file, to->file) == 0)
        return true;
    if (!split_name(slice_of_text(from->file), &stems[0], &numbers[0]) ||
        !split_name(slice_of_text(to->file), &stems[1], &numbers[1]))
        return false;
    *out = (int64_t)numbers[1] - (int64_t)numbers[0];
    return slice_equal(stems[0], stems[1]);
}

void my_position_assign(MyPosition *position, const MyPosition *from)
{
    if (position == from)
        return;
    my_position_clear(position, from->kind);
    for (size_t i = 0; i < from->intervals.count; i++)
        LIST_PUSH(&position->intervals, from->intervals.items[i]);
    for (size_t i = 0; i < from->domains.count; i++)
        LIST_PUSH(&position->domains, from->domains.items[i]);
    memcpy(position->file, from->file, strlen(from->file) + 1);
    position->offset = from->offset;
}

/* How many of the transactions of `to` are not in `from`, which is none or of the same kind. */
static uint64_t count_missing(const MyPosition *from, const MyPosition *to)
{
    Uint128 count = 0;

    for (size_t i = 0; i < to->intervals.count; i++) {
        const MyInterval *wanted = &to->intervals.items[i];

        count += wanted->last - wanted->first + 1;
        for (size_t k = MAX_OF(count_up_to(from, wanted), 1) - 1; k < from->intervals.count; k++) {
            const MyInterval *had = &from->intervals.items[k];
            int order = my_interval_compare_writers(had, wanted);

            if (order > 0 || (order == 0 && had->first > wanted->last))
                break;
            if (order == 0 && had->last >= wanted->first)
                count -= MIN_OF(had->last, wanted->last) - MAX_OF(had->first, wanted->first) + 1;
        }
    }
    for (size_t i = 0; i < to->domains.count; i++) {
        const MyDomain *wanted = &to->domains.items[i];
        const MyDomain *had = find_domain(from, wanted);

        if (had == NULL)
            count += MAX_OF(wanted->sequence, 1);
        else if (wanted->sequence > had->sequence)
            count += wanted->sequence - had->sequence;
    }
    return (uint64_t)MIN_OF(count, UINT64_MAX);
}

bool my_position_covers(const MyPosition *a, const MyPosition *b)
{
    int64_t files;

    if (b->kind == MY_POSITION_NONE || a->kind != b->kind)
        return b->kind == MY_POSITION_NONE;
    if (a->kind == MY_POSITION_GTIDS || a->kind == MY_POSITION_DOMAINS)
        return count_missing(a, b) == 0;
    return count_files(b, a, &files) && (files > 0 || (files == 0 && a->offset >= b->offset));
}

/* A replica's log has holes that close soon, so this is as usual as the next number. */
static void add_interval(MyPosition *position, const MyInterval *more)
{
    size_t at = count_up_to(position, more);

    if (at > 0 && adjoins(&position->intervals.items[at - 1], more)) {
        at--;
    } else {
        LIST_PUSH(&position->intervals, *more);
        memmove(position->intervals.items + at + 1, position->intervals.items + at,
                (position->intervals.count - 1 - at) * sizeof *more);
        position->intervals.items[at] = *more;
    }
    MyInterval *items = position->intervals.items;
    size_t end = at + 1;

    items[at].last = MAX_OF(items[at].last, more->last);
    for (; end < position->intervals.count && adjoins(&items[at], &items[end]); end++)
        items[at].last = MAX_OF(items[at].last, items[end].last);
    memmove(items + at + 1, items + end, (position->intervals.count - end) * sizeof *items);
    position->intervals.count -= end - (at + 1);
}

static void add_domain(MyPosition *position, const MyDomain *more)
{
    MyDomain *had = find_domain(position, more);

    if (had == NULL) {
        LIST_PUSH(&position->domains, *more);
        normalize_domains(position);
    } else if (more->sequence > had->sequence) {
        *had = *more;
    }
}

void my_position_add(MyPosition *position, const MyPosition *more)
{
    if (position->kind == MY_POSITION_GTIDS && more->kind == MY_POSITION_GTIDS) {
        for (size_t i = 0; i < more->intervals.count; i++)
            add_interval(position, &more->intervals.items[i]);
    } else if (position->kind == MY_POSITION_DOMAINS && more->kind == MY_POSITION_DOMAINS) {
        for (size_t i = 0; i < more->domains.count; i++)
            add_domain(position, &more->domains.items[i]);
    } else if (!my_position_covers(position, more)) {
        my_position_assign(position, more);
    }
}

uint64_t my_position_distance(const MyPosition *from, const MyPosition *to)
{
    int64_t files;

    if ((from->kind != to->kind && from->kind != MY_POSITION_NONE) || my_position_covers(from, to))
        return 0;
    if (to->kind == MY_POSITION_GTIDS || to->kind == MY_POSITION_DOMAINS)
        return MIN_OF(count_missing(from, to), UINT64_MAX / TRANSACTION_BYTES) * TRANSACTION_BYTES;
    if (to->kind == MY_POSITION_TIMESTAMP || !count_files(from, to, &files))
        return 0;
    if (files == 0)
        return to->offset - from->offset;
    return (uint64_t)(files - 1) * FILE_BYTES + MAX_OF(from->offset, FILE_BYTES) - from->offset +
           to->offset;
}
