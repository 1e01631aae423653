/* Turns pgoutput's messages about tables into changes and news. One thread at a time. */
#ifndef WALBERG_SOURCE_POSTGRES_CHANGE_DECODER_H
#define WALBERG_SOURCE_POSTGRES_CHANGE_DECODER_H

#include "source/postgres/pgoutput.h"
#include "source/postgres/tracker.h"

typedef struct ChangeDecoder ChangeDecoder;

/* Has the tracker look at the catalog and tell its news, in the middle of a transaction. */
typedef bool CatalogLook(void *context, const ChangeSink *sink, Error *err);

/* `tracker` must outlive it. */
MUST_CHECK bool change_decoder_open(Tracker *tracker, CatalogLook *look, void *context,
                                    ChangeDecoder **out, Error *err);

/* Takes NULL. */
void change_decoder_close(ChangeDecoder *decoder);

/* The transaction that a message is of. */
typedef struct {
    Lsn commit_start;
    uint32_t xid;
    int64_t commit_time_us;
    const char *mark;
} Transaction;

/* Takes a relation, insert, update, delete or truncate message. A change that does not fit its
 * table is news of that table, and no failure. */
MUST_CHECK bool change_decode(ChangeDecoder *decoder, const PgoutputMessage *message,
                              Transaction transaction, const ChangeSink *sink, Error *err);

#endif
