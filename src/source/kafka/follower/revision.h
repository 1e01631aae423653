/* The making of a table's next edition. After a failure it is of no use. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_REVISION_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_REVISION_H

#include "source/kafka/debezium/placeholder.h"
#include "source/kafka/follower/edition.h"

typedef struct {
    Edition *edition;
    const TableOptions *options;
    const Placeholder *placeholder; /* NULL unless the messages are Debezium's */
    LIST(char *) warnings;          /* for when the edition is taken into use */
} Revision;

/* revision.c: single columns. */

void revision_free(Revision *revision);
void revision_warn(Revision *revision, const char *format, ...) PRINTF_LIKE(2, 3);

/* The end of a warning that older rows differ from the source's. */
const char *revision_keyless_caveat(const Revision *revision);

/* Appends a column of that type, or of the one that it is pinned to. Pointers to the others end. */
MUST_CHECK bool revision_add(Revision *revision, Slice name, Type type, size_t *index, Error *err);
MUST_CHECK bool revision_add_field(Revision *revision, const ShapeField *field, size_t *index,
                                   Error *err);

/* Makes a column fit the field's type. The field may get a new one, and `*index` then moves. */
MUST_CHECK bool revision_retype(Revision *revision, size_t *index, const ShapeField *field,
                                EventAge age, Error *err);

MUST_CHECK bool revision_rename(Revision *revision, size_t index, const char *name, Error *err);
void revision_drop(Revision *revision, size_t index);

/* settings.c: what the options say. */

/* The column that an option means by that name. */
size_t settings_find_named(const Edition *edition, const char *name);

/* The pin for a column of the source, or NULL. */
const TypeOverride *settings_find_pin(const Revision *revision, const EditionColumn *column);

/* A pin on a list is that of its elements, unless it is a list or a string. */
Type settings_pinned_type(Type pin, Type source_type);

/* Makes the key the one that `key` names. */
MUST_CHECK bool settings_take_key(Revision *revision, Error *err);

/* Gives the columns the options as they are now. `*cause` stays NULL if the rows so far can be
 * recast to that. */
MUST_CHECK bool settings_apply(Revision *revision, const char **cause, Error *err);

/* key.c */

/* Whether the event's key is the table's. */
bool key_is_as_before(const Edition *edition, const Event *event);
bool key_of_event_has(const Event *event, Slice name);

/* Gives the edition the columns that are only in the message's key, and a key if it has none yet.
 * Otherwise it checks that the key is the same. */
MUST_CHECK bool key_follow(Revision *revision, const Event *event, Error *err);

/* A replay passes keys that the table once had, but no message that was bad for its key. */
MUST_CHECK bool key_check_in_replay(const Edition *edition, const Event *event, Error *err);

/* ERROR_USAGE for a column of objects or arrays with no schema. */
MUST_CHECK bool key_add_column(Edition *edition, EditionColumn *column, Error *err);

/* `out` has just been given `datum`, which may be NULL. */
MUST_CHECK bool key_check_value(const EditionColumn *column, const Datum *datum, const Column *out,
                                Fit fit, Error *err);

/* evolution.c, inference.c and alteration.c */

MUST_CHECK bool revision_follow_shape(Revision *revision, const Event *event, Error *err);

/* For some of the members of one object, from `first` up to `end`. */
MUST_CHECK bool revision_infer(Revision *revision, const Datum *first, const Datum *end,
                               Error *err);

/* Those that are pinned for this very table, so that it can be partitioned by them from the start.
 */
MUST_CHECK bool revision_add_pinned(Revision *revision, Error *err);

MUST_CHECK bool revision_alter(Revision *revision, const DdlStep *step, Error *err);

/* Takes nothing from the step but an enum's labels. */
void revision_relabel(Revision *revision, const DdlStep *step);

#endif
