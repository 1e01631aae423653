/* What the files behind charset.h share. */
#ifndef WALBERG_SOURCE_MYSQL_VALUE_CHARSET_PARTS_H
#define WALBERG_SOURCE_MYSQL_VALUE_CHARSET_PARTS_H

#include "source/mysql/value/charset.h"

typedef enum {
    FORM_UTF8,
    FORM_UCS2,
    FORM_UTF16,
    FORM_UTF16LE,
    FORM_UTF32,
    /* These have tables. Each has the codes of the one before, but the last has no triples. */
    FORM_SINGLE,
    FORM_DOUBLE,  /* and pairs whose first byte is high */
    FORM_EUC,     /* and such a pair after EUC_SHIFT */
    FORM_GB18030, /* and four bytes: a high one, a digit, a high one, a digit */
} CharsetForm;

/* An entry of a table is a code point with these flags, or 0 for bytes that are no one code. */
enum {
    CODE_POINT_MASK = 0x1FFFFF,
    CODE_EXISTS = 1 << 21,
    CODE_IS_LOST = 1 << 22, /* Unicode lacks it */
    CODE_IS_TWIN = 1 << 23, /* the server spells its character with another code */

    REPLACEMENT_POINT = 0xFFFD,
    CODE_POINT_END = 0x110000,
    CODE_LOST = CODE_EXISTS | CODE_IS_LOST | REPLACEMENT_POINT,
};

/* A table has the single bytes, then the pairs, then the longer codes. */
enum {
    SINGLE_COUNT = 0x100,
    PAIR_COUNT = 0x8000,
    QUAD_COUNT = 39420, /* those of Unicode's first plane; the others follow a rule */
    PAIRS_AT = SINGLE_COUNT,
    LONGER_AT = PAIRS_AT + PAIR_COUNT,
    EUC_SHIFT = 0x8F,
};

struct MyCharset {
    const char *name;
    CharsetForm form;
    bool keeps_ascii;
    bool has_twins;
    const uint32_t *codes;
};

/* Asks the server about a set that is not one of Unicode's. The result lives in `arena`. */
MUST_CHECK bool my_charset_learn(MyConnection *connection, const char *name, Arena *arena,
                                 const MyCharset **out, Error *err);

#endif
