/* Cuts the text of a date, a time or an interval into words, where Postgres would. */
#ifndef WALBERG_QUERY_VALUES_TIME_WORDS_H
#define WALBERG_QUERY_VALUES_TIME_WORDS_H

#include "base/scan.h"

enum {
    TIME_WORDS_MAX = 25,
    TIME_TEXT_SIZE_MAX = 256,
};

typedef enum {
    WORD_NUMBER, /* 12, 1.5 or .5 */
    WORD_CLOCK,  /* 12:30:00.5 */
    WORD_JOINED, /* 2026-01-05, 5-jan-2026 or Europe/Rome */
    WORD_NAME,   /* jan */
    WORD_SIGNED, /* +05:30 or -1.5 */
} TimeWordKind;

typedef struct {
    TimeWordKind kind;
    char sign; /* '+', '-' or 0; it is no part of the text. A name may have one too. */
    Slice text;
} TimeWord;

typedef struct {
    TimeWord items[TIME_WORDS_MAX];
    size_t count;
} TimeWords;

MUST_CHECK bool time_words_split(Slice text, TimeWords *out);

/* From 1, or 0 if it is no month's name. */
unsigned time_word_month(Slice name);
bool time_word_is_weekday(Slice name);

/* Whether it is one of `names`, which have spaces between them. */
bool time_word_is(Slice name, const char *names);

/* Takes a point and digits, if they come next. */
double time_word_fraction(Slice *text);

/* Why a text is no date, time or interval. */
typedef enum {
    FAULT_NONE,
    FAULT_SYNTAX,
    FAULT_FIELD,  /* a number is out of its range */
    FAULT_OFFSET, /* the zone's is */
    FAULT_ZONE,   /* it has no such name */
} TimeFault;

typedef struct {
    uint64_t hours;
    int64_t rest_us;
} Clock;

/* H:M, H:M:S or M:S.F, with any number of hours. */
MUST_CHECK TimeFault time_word_clock(Slice text, Clock *out);

#endif
