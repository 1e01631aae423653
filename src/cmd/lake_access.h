/* From the settings to the lake. */
#ifndef WALBERG_CMD_LAKE_ACCESS_H
#define WALBERG_CMD_LAKE_ACCESS_H

#include "cmd/cli.h"
#include "cmd/options.h"
#include "lake/reading.h"

StoreOptions lake_store_options(const Settings *settings, Patience *patience);

/* For reading alone. It shares nothing with a pipeline in the same process, and it gives up soon in
 * an outage, since someone is waiting. Zeroed is closed. It must not move while it is open. */
typedef struct {
    Patience patience;
    ShelfOptions shelf;
    Cache *cache; /* these two are NULL until lake_access_read */
    LakeReader *reader;
} LakeAccess;

MUST_CHECK bool lake_access_open(LakeAccess *access, const Settings *settings,
                                 StoreOpener *open_store, const Flag *stop, Error *err);

/* Fails if the warehouse is a folder or in a bucket that does not exist, which would otherwise look
 * like a lake with no tables. */
MUST_CHECK bool lake_access_check(const LakeAccess *access, Error *err);

/* Sets `reader`, for a command that needs no shelf. */
MUST_CHECK bool lake_access_read(LakeAccess *access, Error *err);

void lake_access_close(LakeAccess *access);

#endif
