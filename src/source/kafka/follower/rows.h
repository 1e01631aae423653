/* Turns events into the rows of one edition. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_ROWS_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_ROWS_H

#include "source/kafka/follower/binding.h"

typedef struct {
    size_t column;
    const Datum *datum;
    const char *reason;
} RowMisfit;

/* Zeroed, but for the options of its bindings, it is ready for row_maker_reset. */
typedef struct {
    Bindings bindings;
    bool deletes_may_be_partial; /* their shapes may have only some of the columns */
    bool saw_no_before;          /* in the last update */

    size_t *keys; /* their columns */
    const Event *gathered;
    Binding *row; /* of that event, as are the next two */
    Binding *key; /* NULL if the row has all of the table's key */
    Cell *cells;  /* its new row, or the one that it deletes */
    Cell *old_cells;
    LIST(RowMisfit) misfits;
    Buffer key_text;
    Buffer value_text;
} RowMaker;

/* It borrows the edition. */
void row_maker_reset(RowMaker *maker, const Edition *edition);
void row_maker_free(RowMaker *maker);

/* Finds the event's value for each column. Returns whether the edition is known to fit it. */
bool row_maker_gather(RowMaker *maker, const Event *event);

/* These four are for the event that was gathered last. The first says whether it has the key's
 * columns, or with no key any column. The second gives a copied column that it cannot fill for lack
 * of a schema, or NULL. */
bool row_maker_knows_row(const RowMaker *maker);
const EditionColumn *row_maker_find_unreadable(const RowMaker *maker);
void row_maker_note_followed(RowMaker *maker);
MUST_CHECK bool row_maker_check_key(const RowMaker *maker, Error *err);

/* As follower_append. */
MUST_CHECK bool row_maker_append(RowMaker *maker, const Event *event, const Event *former,
                                 ChangeBatch *changes, MisfitHandler *on_misfit, void *context,
                                 Error *err);

#endif
