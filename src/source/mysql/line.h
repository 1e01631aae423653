/* The line to the process that has the stream. It writes nothing to the server. */
#ifndef WALBERG_SOURCE_MYSQL_LINE_H
#define WALBERG_SOURCE_MYSQL_LINE_H

#include "source/driver.h"
#include "source/mysql/server.h"

extern const LineDriver my_line_driver;

/* Zeroed is empty. */
typedef struct {
    Buffer messages;
    bool has_warned;
} MyInbox;

/* Asks on the control connection whether someone is sending. Call it about once a second. */
MUST_CHECK bool my_inbox_fetch(MyInbox *inbox, const MyServer *server, Error *err);
void my_inbox_take(MyInbox *inbox, MessageHandler *handle, void *context);
void my_inbox_free(MyInbox *inbox);

#endif
