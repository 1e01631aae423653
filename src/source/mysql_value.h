/* Values of MySQL and TiDB that no plain cast reads. Each appends one. */
#ifndef WALBERG_SOURCE_MYSQL_VALUE_H
#define WALBERG_SOURCE_MYSQL_VALUE_H

#include "base/property.h"
#include "row/cast.h"
#include "row/zone/zone.h"

/* To a string column, as SELECT prints them. The number 0 of an enum is the empty string. */
Fit mysql_append_enum(Column *out, TextList labels, uint64_t number);
Fit mysql_append_set(Column *out, TextList labels, uint64_t members);

/* As digits, with zeroes in front up to `length`, which is -1 if it is not known. */
Fit mysql_append_bits(Column *out, int32_t length, uint64_t bits);

/* From the text of a TIMESTAMP on the zone's clocks. A time that they show twice, or never, is
 * FIT_NEAREST. */
Fit mysql_append_timestamp(Column *out, Slice text, const Zone *zone);

/* As the variable time_zone takes one: a name of the system's database, or an offset like +08:00.
 */
MUST_CHECK bool mysql_zone_find(const char *name, Zone *out);

#endif
