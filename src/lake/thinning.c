#include "lake/thinning.h"

#include "base/check.h"

enum {
    STEPS_PER_RETENTION = 8,
    STEP_MS_MIN = 1000,
    STEP_MS_MAX = 24 * 60 * 60 * 1000,
};

ThinningRule thinning_rule(int64_t now_ms, int64_t retention_ms)
{
    return (ThinningRule){now_ms, MAX_OF(now_ms - retention_ms, 0), THINNING_UNBROKEN};
}

int64_t thinning_step_ms(int64_t retention_ms)
{
    return MIN_OF(MAX_OF(retention_ms / STEPS_PER_RETENTION, STEP_MS_MIN), STEP_MS_MAX);
}

ThinningRule thinning_rule_in_steps(int64_t now_ms, int64_t retention_ms)
{
    ThinningRule rule = thinning_rule(now_ms, retention_ms);

    rule.horizon_ms -= rule.horizon_ms % thinning_step_ms(retention_ms);
    return rule;
}

static bool spans_tick(int64_t begun_ms, int64_t ended_ms, int64_t now_ms)
{
    int64_t tick_ms = 1;

    while (tick_ms <= (now_ms - ended_ms) / THINNING_TICKS / 2)
        tick_ms *= 2;
    return begun_ms / tick_ms != ended_ms / tick_ms;
}

/* The writers' clocks may step back, or be ahead of ours. */
static int64_t clamp(int64_t time_ms, int64_t least_ms, int64_t most_ms)
{
    return MAX_OF(MIN_OF(time_ms, most_ms), least_ms);
}

void thinning_judge(ThinningRule rule, const int64_t *times_ms, size_t count, Fate *fates)
{
    bool has_oldest = false;

    if (count == 0)
        return;
    int64_t begun_ms = clamp(times_ms[0], 1, rule.now_ms);

    for (size_t i = 0; i + 1 < count; i++) {
        int64_t ended_ms = clamp(times_ms[i + 1], begun_ms, rule.now_ms);

        if (ended_ms <= rule.horizon_ms)
            fates[i] = FATE_OUTDATED;
        else if (!has_oldest || count - i <= rule.unbroken ||
                 spans_tick(begun_ms, ended_ms, rule.now_ms))
            fates[i] = FATE_KEPT;
        else
            fates[i] = FATE_THINNED;
        has_oldest |= fates[i] == FATE_KEPT;
        begun_ms = ended_ms;
    }
    fates[count - 1] = FATE_KEPT;
}
