/* The transaction topic: the latest transactions that it has announced, and what each holds. Its
 * place stays before the first of them whose changes may yet come. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_AGENDA_H
#define WALBERG_SOURCE_KAFKA_ORDER_AGENDA_H

#include "source/kafka/order/collections.h"

typedef struct Agenda Agenda;

typedef struct {
    Collection *collection;
    int64_t count;
} Share;

typedef struct {
    uint64_t transaction; /* digest_transaction */
    uint64_t number;      /* they count up from 1 as they are first seen */
    int64_t sent_ms;      /* of its END, or else its BEGIN */
    int64_t time_ms;      /* the same by the database's clock, or 0 */
    bool has_end;
    bool is_done;
    LIST(Share) shares;
} Announcement;

typedef enum {
    AGENDA_FETCHING,
    AGENDA_DRAINED,
    AGENDA_FULL, /* of transactions that came after the one that is sought */
    AGENDA_FOUND,
} AgendaState;

Agenda *agenda_create(const SequencerOptions *options, const TopicPlace *topic,
                      Collections *collections);
void agenda_free(Agenda *agenda);

/* Reads on to the END of the change's transaction. With NULL, which says that no topic has a change
 * to show, it reads all that there is. */
MUST_CHECK bool agenda_seek(Agenda *agenda, const Sighting *change, size_t *budget,
                            AgendaState *out, Error *err);

/* These two are NULL for what it does not remember. They are valid until it reads on. */
Announcement *agenda_find(const Agenda *agenda, uint64_t transaction);
Announcement *agenda_at(const Agenda *agenda, uint64_t number);
uint64_t agenda_newest(const Agenda *agenda);

void agenda_tick_off(Agenda *agenda, Announcement *announcement);

void agenda_report(const Agenda *agenda, Places *places);
bool agenda_has_reached(const Agenda *agenda, const Places *places);

#endif
