/* A sequencer over a fake fetcher, Debezium's decoder, and a clock that the test moves. One file of
 * a program includes it. */
#ifndef WALBERG_TESTS_UNIT_SOURCE_ORDER_RIG_H
#define WALBERG_TESTS_UNIT_SOURCE_ORDER_RIG_H

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "source/kafka/sequencer.h"
#include "support/assertions.h"
#include "support/fake_fetcher.h"

#define TRANSACTIONS "db.transaction"

static int64_t now_ms = 1767225600000;

int64_t clock_monotonic_ms(void)
{
    return now_ms;
}

int64_t clock_wall_us(void)
{
    return now_ms * 1000;
}

void clock_sleep_ms(int64_t duration_ms)
{
    now_ms += duration_ms;
}

typedef struct {
    const SequencerKind *kind;
    TopicOptions topics;
    SequencerOptions options;
    Fetcher *fetcher;
    Places from;
    Places ahead;
    Sequencer *sequencer; /* NULL until it is started */
    Arena arena;
} Rig;

static inline void rig_init(Rig *rig, Outlet outlet)
{
    Error err;

    *rig = (Rig){
        .kind = &debezium_sequencer,
        .topics = {.topics = "db.public.a", .unavailable_value = "?"},
        .fetcher = NEW(Fetcher),
    };
    rig->options = (SequencerOptions){
        .options = &rig->topics,
        .fetcher = rig->fetcher,
        .outlet = outlet,
        .from = &rig->from,
        .ahead = &rig->ahead,
    };
    assert_true(debezium_decoder_create(&rig->topics, NULL, &rig->options.decoder, &err));
}

static inline void rig_stop(Rig *rig)
{
    if (rig->sequencer != NULL)
        rig->kind->free(rig->sequencer);
    rig->sequencer = NULL;
    places_free(&rig->from);
    places_free(&rig->ahead);
}

static inline void rig_free(Rig *rig)
{
    rig_stop(rig);
    rig->options.decoder->free(rig->options.decoder);
    fetcher_close(rig->fetcher);
    arena_free(&rig->arena);
}

/* Both are positions. */
static inline void rig_start(Rig *rig, const char *from, const char *ahead)
{
    rig_stop(rig);
    assert_true(places_parse(from, &rig->from));
    assert_true(places_parse(ahead, &rig->ahead));
    fake_starts(rig->fetcher, &rig->from);
    rig->sequencer = rig->kind->create(&rig->options);
}

static inline void rig_step(Rig *rig, size_t budget, bool stop_at_commit)
{
    Error err;

    assert_true(rig->kind->step(rig->sequencer, &budget, stop_at_commit, &err));
}

static inline void rig_poll(Rig *rig)
{
    Error err;

    assert_true(fetcher_poll(rig->fetcher, 0, NULL, &err));
}

static inline bool rig_in_transaction(const Rig *rig)
{
    return rig->kind->in_transaction(rig->sequencer);
}

/* These last as long as the rig. */
static inline const char *rig_format(Rig *rig, const Places *places)
{
    char *text = places_format(places);
    const char *kept = arena_text(&rig->arena, text);

    free(text);
    return kept;
}

static inline const char *rig_report(Rig *rig)
{
    Places places = {0};

    assert_false(rig_in_transaction(rig));
    rig->kind->report(rig->sequencer, &places);
    const char *text = rig_format(rig, &places);

    places_free(&places);
    return text;
}

static inline bool rig_has_reached_ends(const Rig *rig)
{
    Places ends = {0};

    fake_ends(rig->fetcher, &ends);
    bool has_reached = rig->kind->has_reached(rig->sequencer, &ends);

    places_free(&ends);
    return has_reached;
}

#endif
