/* The patterns of to_char(), to_date() and to_timestamp(). */
#ifndef WALBERG_QUERY_FUNCTIONS_PICTURE_H
#define WALBERG_QUERY_FUNCTIONS_PICTURE_H

#include "base/buffer.h"
#include "query/failure.h"
#include "query/values/datum.h"
#include "row/zone/zone.h"

/* Goes through the characters of a picture that stand for themselves. */
typedef struct {
    Slice rest;
    bool is_quoted;
} Picture;

/* In capitals, or else in small letters. There are none within quotes. */
bool picture_take_keyword(Picture *picture, const char *keyword);

/* It is empty for a quotation mark. The picture is not at its end. */
Slice picture_take_literal(Picture *picture);

/* The "nd" of 22nd. */
void picture_append_ordinal(Buffer *out, bool is_upper);

typedef enum {
    PART_LITERAL,
    PART_FIXED_MODE,
    /* Those that an interval has too. */
    PART_YEAR,
    PART_YEAR_WITH_COMMA,
    PART_CENTURY,
    PART_QUARTER,
    PART_MONTH,
    PART_ROMAN_MONTH,
    PART_DAY,
    PART_HOUR12,
    PART_HOUR24,
    PART_MINUTE,
    PART_SECOND,
    PART_SECOND_OF_DAY,
    PART_FRACTION,
    PART_HALF,
    PART_DAY_OF_YEAR,
    PART_WEEK,
    PART_WEEK_OF_MONTH,
    /* The rest. */
    PART_JULIAN,
    PART_ISO_YEAR,
    PART_ISO_WEEK,
    PART_ISO_DAY_OF_YEAR,
    PART_ISO_WEEKDAY,
    PART_WEEKDAY,
    PART_ERA,
    PART_MONTH_NAME,
    PART_DAY_NAME,
    PART_ZONE_NAME,
    PART_OFFSET,
    PART_OFFSET_HOURS,
    PART_OFFSET_MINUTES,
    PART_COUNT,
} PartKind;

typedef struct {
    PartKind kind;
    int width;
    Slice text;      /* as it is written, without its modifiers */
    bool is_quoted;  /* of a literal */
    bool is_trimmed; /* FM */
    bool is_local;   /* TM */
    uint8_t ordinal; /* the T or t of a TH that follows, or 0 */
} TimePart;

/* False at the end. */
bool time_picture_next(Picture *picture, TimePart *out);

extern const char *const month_names[12];
extern const char *const day_names[7]; /* from Sunday */

/* Of a finite timestamp, with a zone if it has one, or of an interval. */
MUST_CHECK bool time_picture_write(Slice picture, const Datum *value, const Zone *zone, Buffer *out,
                                   SqlError *err);

typedef struct {
    int64_t days;
    int64_t time_us;
    bool has_offset;
    int64_t offset_seconds;
} PicturedTime;

MUST_CHECK bool time_picture_read(Slice picture, Slice text, PicturedTime *out, SqlError *err);

/* Of a float, or of a numeric's text. */
MUST_CHECK bool number_picture_write(Slice picture, const Datum *value, Buffer *out, SqlError *err);

#endif
