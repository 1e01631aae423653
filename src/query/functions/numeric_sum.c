/* Sums of numerics, and the statistics that follow from sums. */
#include "base/memory.h"
#include "query/functions/numeric.h"

static void add_to_rest(NumericSum *sum, Number *value)
{
    if (sum->rest == NULL) {
        sum->rest = NEW(Number);
        number_init(sum->rest);
    }
    number_add(sum->rest, value);
}

static void add_small(NumericSum *sum, SmallNumber value)
{
    if (LIKELY(small_add(sum->small, value, &sum->small)))
        return;
    NUMBER(full);
    number_set_small(&full, sum->small);
    add_to_rest(sum, &full);
    sum->small = value;
}

bool numeric_sum_add(NumericSum *sum, Slice a, SqlError *err)
{
    SmallNumber small;

    sum->has_value = true;
    if (LIKELY(small_read(a, &small))) {
        add_small(sum, small);
        return true;
    }
    NUMBER(full);
    if (!number_read(a, &full, err))
        return false;
    add_to_rest(sum, &full);
    return true;
}

void numeric_sum_merge(NumericSum *sum, const NumericSum *other)
{
    sum->has_value |= other->has_value;
    add_small(sum, other->small);
    if (other->rest == NULL)
        return;
    NUMBER(copy);
    number_copy(&copy, other->rest);
    add_to_rest(sum, &copy);
}

bool numeric_sum_write(const NumericSum *sum, Buffer *out, SqlError *err)
{
    if (sum->rest == NULL) {
        small_write(sum->small, out);
        return true;
    }
    NUMBER(total);
    NUMBER(small);
    number_copy(&total, sum->rest);
    number_set_small(&small, sum->small);
    number_add(&total, &small);
    return number_write(&total, out, err);
}

void numeric_sum_free(NumericSum *sum)
{
    if (sum->rest != NULL)
        number_clear(sum->rest);
    free(sum->rest);
    *sum = (NumericSum){0};
}

bool numeric_spread(Spread spread, Buffer *out, SqlError *err)
{
    NUMBER(sum);
    NUMBER(result);
    NUMBER(pairs);

    if (!number_read(spread.sum, &sum, err) || !number_read(spread.sum_of_squares, &result, err))
        return false;
    if (sum.kind != NUMBER_FINITE) {
        buffer_append_text(out, "NaN");
        return true;
    }
    mpz_mul_si(result.units, result.units, spread.count);
    number_multiply(&sum, &sum);
    mpz_neg(sum.units, sum.units);
    number_add(&result, &sum);
    if (number_sign(&result) <= 0) {
        buffer_append_text(out, "0");
        return true;
    }
    number_set_small(&pairs,
                     (SmallNumber){(Int128)spread.count * (spread.count - spread.is_sample), 0});
    int scale = number_quotient_scale(number_leading_group(&result), number_leading_group(&pairs),
                                      result.scale);

    number_divide(&result, &pairs, scale, ROUND_NEAREST);
    if (spread.takes_root)
        number_square_root(&result, scale);
    return number_write(&result, out, err);
}
