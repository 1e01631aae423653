#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_DELETE_POLICY_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_DELETE_POLICY_H

#include "lake/iceberg/upkeep/chooser.h"

/* Chooses the delete files of the parcel that are to go. Its items are still its data files. */
void delete_policy_choose(Chooser *chooser);

#endif
