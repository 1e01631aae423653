/* From the settings to the lake. */
#ifndef WALBERG_CMD_LAKE_ACCESS_H
#define WALBERG_CMD_LAKE_ACCESS_H

#include "cmd/cli.h"
#include "cmd/options.h"

StoreOptions lake_store_options(const Settings *settings, Patience *patience);

/* For reading alone. It shares nothing with a pipeline in the same process, and it gives up soon in
 * an outage, since someone is waiting. Zeroed is closed. It must not move while it is open. */
typedef struct {
    Patience patience;
    ShelfOptions shelf;
} LakeAccess;

MUST_CHECK bool lake_access_open(LakeAccess *access, const Settings *settings,
                                 StoreOpener *open_store, const Flag *stop, Error *err);

/* Fails if the warehouse is a folder or in a bucket that does not exist, which would otherwise look
 * like a lake with no tables. */
MUST_CHECK bool lake_access_check(const LakeAccess *access, Error *err);

void lake_access_close(LakeAccess *access);

#endif
