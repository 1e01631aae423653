#include "source/kafka/origin.h"

#include "base/clock.h"
#include "base/text.h"
#include "row/cast.h"
#include "source/kafka/cutoff.h"
#include "source/kafka/positions.h"

#define CURE_START                                                                 \
    "give earliest, latest, a time such as 2026-07-01T12:00:00Z, offsets such as " \
    "orders:0=41,1=7, "                                                            \
    "what --copy only printed, or with canal-json a commit timestamp"

enum {
    TSO_COUNTER_BITS = 18,
    DAY_MS = 24 * 60 * 60 * 1000,
};

#define TSO_MS_MIN INT64_C(1420070400000) /* 2015, before which there was no TiDB */

static bool parse_time(const char *text, int64_t *time_ms)
{
    Column given;
    Column time;

    column_init(&given, (Type){.kind = TYPE_STRING});
    column_init(&time, (Type){.kind = TYPE_TIMESTAMPTZ});
    column_append_bytes(&given, slice_of_text(text));
    bool ok = cast_append(&time, &given, 0) == FIT_EXACT;

    *time_ms = MAX_OF(column_int64(&time, 0) / 1000, 0);
    column_free(&given);
    column_free(&time);
    return ok;
}

/* One from the future would pass over all that comes. */
static bool take_commit_ts(const TopicOptions *options, int64_t number, Origin *out, Error *err)
{
    int64_t time_ms = number >> TSO_COUNTER_BITS;

    out->commit_ts = (uint64_t)number;
    if (options->format != MESSAGES_CANAL_JSON)
        error_set(err, ERROR_USAGE, "--start-position is a number, which only canal-json takes");
    else if (time_ms < TSO_MS_MIN || time_ms > clock_wall_us() / 1000 + DAY_MS)
        error_set(err, ERROR_USAGE, "--start-position is no commit timestamp of TiDB's past");
    else
        return true;
    return error_hint(err, CURE_START);
}

bool origin_parse(const TopicOptions *options, Origin *out, Error *err)
{
    const char *text = options->start_position;
    int64_t number;

    *out = (Origin){.time_ms = text_equal(text, "latest") ? TIME_LATEST : TIME_EARLIEST};
    out->is_default = text == NULL || text_equal(text, "earliest");
    if (out->is_default || text_equal(text, "latest"))
        return true;
    if (text_to_int64(text, &number))
        return take_commit_ts(options, number, out, err);
    if (position_is_valid(text)) {
        out->places = text;
        return true;
    }
    if (text_is_utf8(slice_of_text(text)) && parse_time(text, &out->time_ms))
        return true;
    if (cutoff_database(text) != DATABASE_UNKNOWN) {
        *out = (Origin){.is_default = true, .time_ms = TIME_EARLIEST, .copied_at = text};
        return true;
    }
    error_set(err, ERROR_USAGE, "--start-position \"%s\" cannot be read", text);
    return error_hint(err, CURE_START);
}

static bool take_given(const TopicPlace *given, Places *out, Error *err)
{
    TopicPlace *place = places_find(out, given->topic);

    for (size_t i = 0; place != NULL && i < given->partitions.count; i++) {
        PartitionPlace *at = place_find_partition(place, given->partitions.items[i].partition);

        if (at == NULL)
            place = NULL;
        else
            at->offset = given->partitions.items[i].offset;
    }
    if (place != NULL) {
        place->commit_ts = given->commit_ts;
        return true;
    }
    error_set(err, ERROR_USAGE,
              "--start-position names the topic %s, or a partition of it, which is not read",
              given->topic);
    return error_hint(err, "correct that, or --topics");
}

bool origin_find(const Origin *origin, Fetcher *fetcher, const Deal *deal, Places *out, Error *err)
{
    Places given = {0};
    bool ok = extent_find(fetcher, deal->topics, deal->count, origin->time_ms, out, err);

    for (size_t i = 0; i < out->count; i++)
        out->items[i].commit_ts = origin->commit_ts;
    CHECK(origin->places == NULL || places_parse(origin->places, &given));
    for (size_t i = 0; ok && i < given.count; i++)
        ok = take_given(&given.items[i], out, err);
    places_free(&given);
    return ok;
}
