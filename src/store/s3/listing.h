#ifndef WALBERG_STORE_S3_LISTING_H
#define WALBERG_STORE_S3_LISTING_H

#include "store/s3/request.h"

/* As store_list_range, but it may visit names outside the range. */
MUST_CHECK bool s3_list(const S3Client *client, const char *folder, NameRange range,
                        StoreVisit *visit, void *context, Error *err);

MUST_CHECK bool s3_list_folders(const S3Client *client, const char *folder, StoreVisit *visit,
                                void *context, Error *err);

MUST_CHECK bool s3_survey(const S3Client *client, const char *folder, StoreEntryVisit *visit,
                          void *context, Error *err);

#endif
