#include "source/kafka/follower/old_row.h"

#include "base/scan.h"
#include "source/kafka/follower/revision.h"

bool old_row_may_be_made_up(const Event *event)
{
    const Datum *connector = datum_member(event->origin, "connector");

    return event->key != NULL &&
           (!datum_is(connector, DATUM_STRING) || slice_is(connector->text, "postgresql"));
}

/* As in 0.00, 00:00:00Z and P0Y0M0DT0H0M0S. */
static bool has_only_zeroes(Slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (strchr("0.:+-EZPYMDTHS", text.data[i]) == NULL)
            return false;
    return text.size == 0 || memchr(text.data, '0', text.size) != NULL;
}

static bool is_like_zero(const Datum *datum)
{
    switch (datum->kind) {
    case DATUM_BOOLEAN:
        return !datum->boolean;
    case DATUM_INTEGER:
        return datum->integer == 0;
    case DATUM_REAL:
        return datum->real == 0;
    case DATUM_BYTES:
        return datum->text.size == 0 || (datum->text.size == 1 && datum->text.data[0] == 0);
    case DATUM_NUMBER:
    case DATUM_STRING:
        return has_only_zeroes(datum->text) || slice_is(datum->text, "AA==") ||
               slice_is(datum->text, "{}") || slice_starts_with(datum->text, "1970-01-01");
    case DATUM_ARRAY:
        return datum->count == 0;
    case DATUM_NULL:
    case DATUM_OBJECT: /* a geometry's zero is any bytes */
        return true;
    }
    UNREACHABLE();
}

bool old_row_cell_is_real(const Event *event, Cell cell)
{
    return cell.datum != NULL && cell.feed->part == PART_ROW && cell.feed->name.data != NULL &&
           !cell.feed->has_default && !is_like_zero(cell.datum) &&
           !key_of_event_has(event, cell.feed->name);
}

bool old_row_differs(const Datum *before, const Datum *member)
{
    DATUM_FOR_EACH(old, before)
    {
        if (slice_equal(old->name, member->name))
            return old->kind != DATUM_NULL && !datum_is_spelled_as(old, member);
    }
    return false;
}
