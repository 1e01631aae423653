/* What the files behind value.h share: readers of the texts that only Postgres has. */
#ifndef WALBERG_SOURCE_POSTGRES_VALUE_DECODERS_H
#define WALBERG_SOURCE_POSTGRES_VALUE_DECODERS_H

#include "source/postgres/value.h"

#define REASON_DATE_RANGE "date or timestamp out of range"
#define REASON_NOT_HEX "not bytea in hex"
#define REASON_NOT_ARRAY "not an array"
#define REASON_DIMENSIONS "array of several dimensions"
#define REASON_LOWER_BOUND "array does not start at 1"
#define REASON_INFINITE_KEY "infinity is held as a real date"

/* value_time.c */
TextValueRead value_decode_date;
TextValueRead value_decode_time;
TextValueRead value_decode_timestamp;
TextKeyCheck value_check_moment_key;

/* value_bytes.c */
TextValueRead value_decode_boolean;
TextValueRead value_decode_boolean_as_integer;
TextValueRead value_decode_bytea;

#endif
