#ifndef WALBERG_SOURCE_KAFKA_BROKER_OFFSETS_H
#define WALBERG_SOURCE_KAFKA_BROKER_OFFSETS_H

#include "source/kafka/broker/link.h"
#include "source/kafka/fetcher.h"

/* As fetcher_find_offsets. */
MUST_CHECK bool offsets_find(Link *link, int64_t time_ms, OffsetQuestion *questions, size_t count,
                             Error *err);

#endif
