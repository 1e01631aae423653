/* A handle of librdkafka's, with what has gone wrong on its connections. librdkafka reconnects for
 * ever and in silence; this turns that into errors with a cause. For one thread at a time. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_LINK_H
#define WALBERG_SOURCE_KAFKA_BROKER_LINK_H

#include "source/kafka/broker/config.h"

/* For a description or a list of offsets, librdkafka keeps asking a group's former coordinator
 * until it has not done so for metadata.max.age.ms. So after a failure there must be a longer
 * pause. */
#define COORDINATOR_MEMORY_MS "1500"
#define COORDINATOR_PAUSE_MS 3000

/* Zeroed is closed. It must not move while it is open. */
typedef struct {
    rd_kafka_t *handle;
    ClientOptions options;
    bool is_spoken_for; /* another link gives the warnings that both would */
    bool has_answered;  /* so a refused login may be that of a broker which is starting */
    bool is_down;       /* all connections were, since the brokers last answered */
    rd_kafka_resp_err_t fault;
    char fault_text[512];
} Link;

/* Takes `config`. It does not wait for the brokers. */
MUST_CHECK bool link_open(Link *link, const ClientOptions *options, rd_kafka_conf_t *config,
                          Error *err);
void link_close(Link *link);

/* Notes the faults that librdkafka has reported. It does not wait. */
void link_serve(Link *link);

/* Asks for all topics, and gives up soon if no broker can be reached. Free the answer with
 * rd_kafka_metadata_destroy. */
MUST_CHECK bool link_list(Link *link, const rd_kafka_metadata_t **out, Error *err);

/* The same, for a caller that only wants to know that they answer. */
MUST_CHECK bool link_reach(Link *link, Error *err);

/* Waits for an event that is sure to come, as the result of a request with a timeout is. */
MUST_CHECK bool link_await(Link *link, rd_kafka_queue_t *queue, rd_kafka_event_t **out, Error *err);

MUST_CHECK bool link_check_cancel(const Link *link, Error *err);

/* Makes the error for a broker's answer, which is ERROR_RETRY unless a person must act. */
void link_format_error(rd_kafka_resp_err_t code, Error *err);

#define link_error(code, err) (link_format_error(code, err), error_false())

/* Has `flag` raised whenever the queue ceases to be empty. NULL ends that. */
void link_watch_queue(rd_kafka_queue_t *queue, Flag *flag);

/* Has the connections' threads look for work now. */
void link_wake(Link *link);

#endif
