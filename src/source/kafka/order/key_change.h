/* A change of key comes as a delete and an insert, each in the partition of its own key. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_KEY_CHANGE_H
#define WALBERG_SOURCE_KAFKA_ORDER_KEY_CHANGE_H

#include "source/kafka/order/sighting.h"

/* These read headers, which is slow. */
bool key_change_begins(const Sighting *sighting);
bool key_change_ends(const Sighting *sighting);

/* Whether `insert` ends the change that `former` began. `is_next` says that no message can have
 * been sent between them. */
bool key_change_joins(const Sighting *former, const Sighting *insert, bool is_next);

#endif
