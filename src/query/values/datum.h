/* One value as the engine holds it. It borrows all that it points to. */
#ifndef WALBERG_QUERY_VALUES_DATUM_H
#define WALBERG_QUERY_VALUES_DATUM_H

#include "base/slice.h"
#include "row/calendar.h"

/* With DuckDB's types, and the member of Datum that holds it. */
typedef enum {
    DATUM_BOOL,        /* BOOLEAN: integer, 0 or 1 */
    DATUM_INTEGER,     /* TINYINT to BIGINT: integer */
    DATUM_DECIMAL,     /* DECIMAL, HUGEINT, UBIGINT: decimal, in units of its `scale` */
    DATUM_FLOAT,       /* FLOAT: real */
    DATUM_DOUBLE,      /* DOUBLE: real */
    DATUM_DATE,        /* DATE: integer, days since 1970 */
    DATUM_TIME,        /* TIME: integer, microseconds since midnight */
    DATUM_TIMESTAMP,   /* TIMESTAMP: integer, microseconds since 1970 */
    DATUM_TIMESTAMPTZ, /* TIMESTAMPTZ: the same, in UTC */
    DATUM_INTERVAL,    /* INTERVAL: interval */
    DATUM_TEXT,        /* VARCHAR: bytes, which are UTF-8 */
    DATUM_BYTES,       /* BLOB: bytes */
    DATUM_LIST,        /* LIST: items */
    DATUM_RECORD,      /* STRUCT: items */
} DatumKind;

typedef struct Datum Datum;

struct Datum {
    DatumKind kind;
    bool is_null;
    uint8_t scale;
    union {
        int64_t integer;
        __int128 decimal;
        double real;
        Interval interval;
        Slice bytes;
        struct {
            const Datum *items;
            size_t count;
        };
    };
};

static inline Datum datum_text(Slice text)
{
    return (Datum){.kind = DATUM_TEXT, .bytes = text};
}

#endif
