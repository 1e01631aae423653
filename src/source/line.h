/* A line to the process that has a pipeline's stream, through the source that both can reach. It
 * locks nobody out and makes nothing. A message may be lost, and any user of the source may send
 * or overhear one.
 *
 * ERROR_RETRY from any call means: close it and open another. */
#ifndef WALBERG_SOURCE_LINE_H
#define WALBERG_SOURCE_LINE_H

#include "source/source.h"

typedef struct SourceLine SourceLine;

MUST_CHECK bool source_line_open(const SourceOptions *options, SourceLine **out, Error *err);

/* Takes NULL. */
void source_line_close(SourceLine *line);

/* A position that only a copy from now on can be past. The caller frees it. */
MUST_CHECK bool source_line_now(SourceLine *line, char **position, Error *err);

/* Each message is a short line of ASCII. Nothing is sent unless `*is_attended`, which says that a
 * process has the stream or is about to open it. */
MUST_CHECK bool source_line_send(SourceLine *line, TextList messages, bool *is_attended,
                                 Error *err);

/* The other end: hands over the messages that source_check has brought in. Call it after each, or
 * they pile up. It does no input or output. */
typedef void MessageHandler(void *context, const char *message);
void source_take_messages(Source *source, MessageHandler *handle, void *context);

#endif
