/* The table records the date of its oldest row, so that a new process knows when to look. Only a
 * look that finds nothing to drop records it, since the others may never be committed. */
#include "lake/iceberg/expiry/trimmer.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "lake/iceberg/expiry/side_commit.h"
#include "lake/iceberg/expiry/trim.h"
#include "lake/iceberg/ledger/stamp_properties.h"
#include "lake/thinning.h"

#define OLDEST_NOTE "oldest-row" /* in microseconds since 1970 */

enum {
    REST_MS_MIN = 1000,
    REST_MS_MAX = 10 * 60 * 1000,
};

typedef struct {
    Trim trim;
    bool is_sound;
    atomic_bool has_ended;
} Look;

struct Trimmer {
    const Site *site;
    const TableContext *context;
    Tender *tender;
    Arena arena;
    const char *key;
    Look *look; /* the last that the tender took, whose filter may still be in use */
    bool is_looking;
    unsigned setbacks; /* looks in a row, for one date, that recorded nothing */
    int64_t rests_until_ms;
};

Trimmer *trimmer_create(const Site *site, const TableContext *context, TableSharing sharing,
                        Tender *tender)
{
    Trimmer *trimmer = NEW(Trimmer);

    *trimmer = (Trimmer){.site = site, .context = context, .tender = tender};
    trimmer->key = arena_printf(&trimmer->arena, "%s" OLDEST_NOTE,
                                stamp_prefix(context->options->pipeline, sharing, &trimmer->arena));
    return trimmer;
}

void trimmer_free(Trimmer *trimmer)
{
    free(trimmer->look);
    arena_free(&trimmer->arena);
    free(trimmer);
}

static int64_t before_us(const ExpiryRules *rules)
{
    return thinning_rule_in_steps(clock_wall_us() / 1000, rules->retention.changes_ms).horizon_ms *
           1000;
}

static bool look_is_due(const Trimmer *trimmer, const ExpiryRules *rules)
{
    const Ledger *ledger = trimmer->context->ledger;

    if (trimmer->is_looking || rules->dated_by == NULL || rules->retention.changes_ms == 0 ||
        clock_monotonic_ms() < trimmer->rests_until_ms || ledger_counts(ledger).data_files == 0)
        return false;
    const char *text = metadata_property(ledger_metadata(ledger), trimmer->key);
    int64_t oldest_us;

    return text == NULL || !text_to_int64(text, &oldest_us) || oldest_us < before_us(rules);
}

static bool look_has_ended(const Trimmer *trimmer)
{
    return trimmer->is_looking && atomic_load(&trimmer->look->has_ended);
}

static bool choose(void *context, Compaction *compaction, Error *err)
{
    Look *look = context;
    bool ok = trim_choose(&look->trim, compaction, err);

    look->is_sound = ok;
    atomic_store(&look->has_ended, true);
    return ok;
}

static void start_look(Trimmer *trimmer, const ExpiryRules *rules)
{
    Look *look = NEW(Look);

    look->trim = (Trim){.site = trimmer->site,
                        .dated_by = rules->dated_by,
                        .before_us = before_us(rules),
                        .signed_by = rules->signed_by,
                        .pipeline = trimmer->context->options->pipeline};
    if (!tender_order(trimmer->tender, (Chooser){choose, look})) {
        free(look);
        return;
    }
    if (trimmer->look != NULL && trimmer->look->trim.before_us != look->trim.before_us)
        trimmer->setbacks = 0;
    free(trimmer->look);
    trimmer->look = look;
    trimmer->is_looking = true;
}

static bool end_look(Trimmer *trimmer, Error *err)
{
    const Look *look = trimmer->look;

    trimmer->is_looking = false;
    trimmer->rests_until_ms =
        clock_monotonic_ms() + random_backoff_ms(++trimmer->setbacks, REST_MS_MIN, REST_MS_MAX);
    if (!look->is_sound || look->trim.dropped_count > 0)
        return true;
    char *oldest = text_format("%" PRId64, MIN_OF(look->trim.oldest_us, clock_wall_us()));
    bool ok = side_commit_property(trimmer->context->ledger, (Property){trimmer->key, oldest}, err);

    free(oldest);
    return ok;
}

bool trimmer_is_due(const Trimmer *trimmer, const ExpiryRules *rules)
{
    return look_has_ended(trimmer) || look_is_due(trimmer, rules);
}

bool trimmer_tend(Trimmer *trimmer, const ExpiryRules *rules, Error *err)
{
    if (look_has_ended(trimmer))
        return end_look(trimmer, err);
    if (look_is_due(trimmer, rules))
        start_look(trimmer, rules);
    return true;
}

bool trimmer_is_under_way(const Trimmer *trimmer)
{
    return trimmer->is_looking;
}
