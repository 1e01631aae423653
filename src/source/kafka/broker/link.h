/* A handle of librdkafka's, with what has gone wrong on its connections. librdkafka reconnects for
 * ever and in silence; this turns that into errors with a cause. For one thread at a time. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_LINK_H
#define WALBERG_SOURCE_KAFKA_BROKER_LINK_H

#include "base/memory.h"
#include "source/kafka/broker/config.h"

/* Zeroed is closed. It must not move while it is open. */
typedef struct {
    rd_kafka_t *handle;
    ClientOptions options;
    bool is_spoken_for; /* another link gives the warnings that both would */
    bool has_answered;  /* so a refused login may be that of a broker which is starting */
    bool is_down;       /* all connections were, since the brokers last answered */
    rd_kafka_resp_err_t fault;
    char fault_text[512];
    LIST(int32_t) brokers;   /* as last listed, in order */
    size_t coordinator_turn; /* for the pipeline's group, as in link_aim */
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

/* Options for a request to a group's coordinator, after link_list. It goes to the broker whose turn
 * it is, so the caller must count on until one does not answer NOT_COORDINATOR. librdkafka 2.0
 * could find the coordinator, but aborts if a request times out meanwhile, and keeps to one that
 * has moved. */
rd_kafka_AdminOptions_t *link_aim(const Link *link, rd_kafka_admin_op_t request, size_t turn);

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
