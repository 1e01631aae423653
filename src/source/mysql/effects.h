/* What a statement in the stream does to the tracks. */
#ifndef WALBERG_SOURCE_MYSQL_EFFECTS_H
#define WALBERG_SOURCE_MYSQL_EFFECTS_H

#include "source/mysql/tracker.h"

/* It gives the news and the changes that follow from them. */
void my_effects_apply(MyTracker *tracker, Effects effects, const BinlogTransaction *transaction,
                      const ChangeSink *sink);

#endif
