#ifndef WALBERG_STORE_FILE_SURVEY_H
#define WALBERG_STORE_FILE_SURVEY_H

#include "store/store.h"

/* As store_survey, for the path of a local folder. */
MUST_CHECK bool file_survey(const char *folder, StoreEntryVisit *visit, void *context, Error *err);

#endif
