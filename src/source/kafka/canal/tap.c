#include "source/kafka/canal/tap.h"

#include <inttypes.h>

#include "base/scan.h"
#include "base/text.h"

enum {
    /* Past that, the last one takes more messages, which a restart then reads again. */
    ANCHORS_MAX = 4096,
    UNUSED_PATIENCE_MS = 10000,
};

struct Anchor {
    uint64_t commit_ts;
    int64_t offset;
    int64_t witness;
    bool is_promised;
};

static bool has_marks(const TopicPlace *topic)
{
    for (size_t i = 0; i < topic->partitions.count; i++)
        if (topic->partitions.items[i].mark != NULL)
            return true;
    return false;
}

static uint64_t vouched_in(const TopicPlace *topic, int32_t partition)
{
    const PartitionPlace *place = place_find_partition(topic, partition);

    if (place == NULL || place->mark == NULL)
        return has_marks(topic) ? 0 : topic->commit_ts;
    Slice mark = slice_of_text(place->mark);
    uint64_t commit_ts;

    if (!scan_byte(&mark, 'b'))
        return topic->commit_ts;
    return scan_unsigned(&mark, topic->commit_ts, &commit_ts) ? commit_ts : 0;
}

void tap_open(Tap *tap, const SequencerOptions *options, const TopicPlace *topic,
              const PartitionPlace *start)
{
    const TopicPlace *ahead =
        options->ahead != NULL ? places_find(options->ahead, topic->topic) : NULL;

    *tap = (Tap){
        .settled = vouched_in(topic, start->partition),
        .has_watermark = text_equal(start->mark, "w"),
        .is_unused = start->offset < 0,
    };
    if (start->mark != NULL && start->mark[0] == 'b')
        tap->unused_ms = UNUSED_PATIENCE_MS;
    if (ahead != NULL && ahead->generation == topic->generation) {
        tap->missed_after = vouched_in(ahead, start->partition);
        tap->missed_until = ahead->commit_ts;
    }
    lane_open(&tap->lane, options, topic, start);
    /* What an earlier report had applied may lie past its offsets. */
    tap->until = tap->lane.until;
    tap->lane.until = INT64_MAX;
}

void tap_close(Tap *tap)
{
    lane_close(&tap->lane);
    free(tap->anchors.items);
    free(tap->sendings.items);
}

static Anchor anchor_here(const Tap *tap, uint64_t commit_ts)
{
    int64_t passed = lane_passed(&tap->lane);

    return (Anchor){commit_ts, passed,
                    .witness = passed == tap->lane.offset ? tap->lane.witness : 0};
}

static Anchor *last_anchor(Tap *tap)
{
    return tap->anchors.count > 0 ? &tap->anchors.items[tap->anchors.count - 1] : NULL;
}

void tap_anchor(Tap *tap, uint64_t commit_ts)
{
    Anchor *last = last_anchor(tap);

    if (last != NULL && commit_ts <= last->commit_ts)
        return;
    if (last != NULL && tap->anchors.count >= ANCHORS_MAX && !last->is_promised)
        last->commit_ts = commit_ts;
    else
        LIST_PUSH(&tap->anchors, anchor_here(tap, commit_ts));
}

uint64_t tap_promise(Tap *tap)
{
    Anchor *last = last_anchor(tap);

    if (last == NULL)
        return 0;
    last->is_promised = true;
    return last->commit_ts;
}

void tap_release(Tap *tap, uint64_t applied)
{
    Anchor *anchors = tap->anchors.items;
    size_t passed = 0;

    while (passed < tap->anchors.count && anchors[passed].commit_ts <= applied)
        passed++;
    tap->anchors.count -= passed;
    if (passed > 0)
        memmove(anchors, anchors + passed, tap->anchors.count * sizeof *anchors);
}

bool tap_is_excused(const Tap *tap)
{
    return tap->is_unused && tap->unused_ms >= UNUSED_PATIENCE_MS && lane_is_drained(&tap->lane);
}

static Anchor first_anchor(const Tap *tap)
{
    return tap->anchors.count > 0 ? tap->anchors.items[0] : anchor_here(tap, 0);
}

int64_t tap_offset(const Tap *tap)
{
    int64_t offset = first_anchor(tap).offset;

    return MIN_OF(offset, tap->until);
}

void tap_report(const Tap *tap, TopicPlace *place)
{
    PartitionPlace *own = place_require_partition(place, tap->lane.partition);
    Anchor anchor = first_anchor(tap);

    own->offset = tap_offset(tap);
    own->witness = own->offset == anchor.offset ? anchor.witness : 0;
    free(own->mark);
    own->mark = tap->settled < place->commit_ts ? text_format("b%" PRIu64, tap->settled)
                                                : text_copy(tap->has_watermark ? "w" : "s");
}
