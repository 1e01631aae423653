/* The text of dates and times, as Postgres writes it for DateStyle ISO. */
#ifndef WALBERG_ROW_PRINT_TIME_H
#define WALBERG_ROW_PRINT_TIME_H

#include "row/calendar.h"
#include "row/print.h"
#include "row/zone/zone.h"

void print_date(Buffer *out, int64_t days);
void print_time(Buffer *out, int64_t time_us);
void print_offset(Buffer *out, int32_t seconds_east);
void print_timestamp(Buffer *out, int64_t instant_us, const Zone *zone); /* NULL for no zone */
void print_interval(Buffer *out, Interval value, bool as_iso);

#endif
