/* The line to the process that has the stream: NOTIFY, on a channel named for the pipeline. */
#ifndef WALBERG_SOURCE_POSTGRES_CHANNEL_H
#define WALBERG_SOURCE_POSTGRES_CHANNEL_H

#include "source/driver.h"
#include "source/postgres/server.h"

extern const LineDriver channel_driver;

/* From here on the messages must be taken, or libpq would keep them all. */
MUST_CHECK bool channel_listen(Server *server, Error *err);

/* Gives those that the control connection's queries have brought in. */
void channel_take(Server *server, MessageHandler *handle, void *context);

#endif
