/* Debezium sends some values in another form than their database prints, and so than a copy has. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_SPELLING_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_SPELLING_H

#include "source/kafka/follower/edition.h"

/* Appends a present value of the field's type, which is no list, as the column's copy has it. */
typedef Fit Speller(const EditionColumn *column, Column *to, const Column *from, size_t row);

/* For a column that is copied. NULL if the field's values need only a cast, or are of another type
 * altogether. */
Speller *spelling_find(const Edition *edition, const EditionColumn *column,
                       const ShapeField *field);

/* Appends the one value of `from`, which may be absent or a list. */
Fit spelling_append(Speller *speller, const EditionColumn *column, Column *to, const Column *from);

/* Whether the column's values, sent with no schema, could be misread or spelled in another way. */
bool spelling_needs_schema(const Edition *edition, const EditionColumn *column);

/* Whether it may be a BIGINT UNSIGNED, which by default is sent as the long with the same bits. */
bool spelling_may_be_unsigned(const Edition *edition, const EditionColumn *column);

/* What the field's values lack of the copy's text, and the cure; NULL if nothing. */
const char *spelling_find_loss(const EditionColumn *column, const ShapeField *field);

#endif
