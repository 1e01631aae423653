/* The columns of a database's copy. The database said more of them than Debezium does, so each
 * stays as it is for as long as its field stays as it first came. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_INHERITANCE_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_INHERITANCE_H

#include "source/kafka/follower/revision.h"

/* For an edition that has no columns. */
MUST_CHECK bool inheritance_take(Edition *edition, const CopiedTable *copy, Error *err);

/* Whether the column is copied, and the field is the form in which its values come. */
bool inheritance_knows(const Edition *edition, const EditionColumn *column,
                       const ShapeField *field);

/* For such a field. Fails with ERROR_DECISION for a key that it spells in another way. */
MUST_CHECK bool inheritance_meet(Revision *revision, EditionColumn *column, const ShapeField *field,
                                 Error *err);

/* For any other field of a column. Fails with ERROR_DECISION if its very first values are text for
 * the copy's bytes, since they may be hex or base64. */
MUST_CHECK bool inheritance_check_other(const Edition *edition, const EditionColumn *column,
                                        const ShapeField *field, Error *err);

/* Gives ERROR_DECISION, for a column that needs a schema. */
bool inheritance_refuse_untyped(const Edition *edition, const EditionColumn *column, Error *err);

#endif
