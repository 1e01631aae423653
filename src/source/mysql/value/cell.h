/* How the cells of one column become the lake's values.
 *
 * A cell can be spelled: turned into what SELECT gives for it, in the column's character set and
 * without the zeroes of ZEROFILL. The copy's cell and the log's have the same spelling, and that is
 * what strings, overrides and rejects are made from. The common types also have a shorter way. */
#ifndef WALBERG_SOURCE_MYSQL_VALUE_CELL_H
#define WALBERG_SOURCE_MYSQL_VALUE_CELL_H

#include "source/mysql/binlog/table_map.h"
#include "source/mysql/server.h"
#include "source/text_value.h"

#define REASON_UNREADABLE "not a value that the server can print"

/* For one thread. Zeroed is ready. */
typedef struct {
    Buffer spelling;
    Buffer text;
} MyScratch;

void my_scratch_free(MyScratch *scratch);

typedef struct MyCell MyCell;

/* It appends and answers as a TextValueRead does. */
typedef const char *MyCellRead(const MyCell *cell, Slice bytes, MyScratch *scratch, Column *out);

/* Replaces `*bytes` with a part of them, or with what it writes into `room`, which is empty. Fails
 * for bytes that no server gives. */
typedef bool MyCellSpell(const MyCell *cell, Slice *bytes, Buffer *room);

struct MyCell {
    MyCellRead *read;
    MyCellSpell *spell;       /* NULL if the bytes are their spelling */
    TextValueRead *parse;     /* of the spelling; NULL for a string */
    const MyCharset *charset; /* of the spelling; NULL if that is bytes, and stays so */
    const MysqlType *type;

    bool checks_key; /* exact values may yet be the same */
    TextKeyCheck *check_spelling;
    uint64_t (*number_of_twin)(Slice bytes); /* of a key's label, if two print alike; or NULL */

    bool may_be_withheld; /* of the copy: see my_refuse_withheld */

    /* Of the log. */
    BinlogType stored_as;
    bool has_one_zero; /* the server prints -0 as 0 */
    const Slice *labels;
    size_t label_count;
};

/* A bit for each TypeKind that can hold values of the type. */
unsigned my_cell_kinds(const MysqlType *type);

/* Whether an ENUM or SET gives its label in that field, or else its number. */
bool my_cell_is_label(const MysqlType *type, const Field *field);

/* Whether two values of an ENUM or SET print alike, and would be one key in that field. */
bool my_cell_has_twin_labels(const MysqlType *type, const Field *field);

/* With no `spell` yet. `charset` is the column's, or NULL. It borrows the type. */
MyCell my_cell_make(const MysqlType *type, const MyCharset *charset, const Field *field);

/* For a key's value that was read exactly: a reason if another gives the same, or NULL. */
const char *my_cell_check_key(const MyCell *cell, Slice bytes, MyScratch *scratch);

/* A type for `types` that holds all keys of the column apart. */
const char *my_cell_cure(const MyCell *cell, const Field *field);

/* The spelling, and the same as UTF-8, for a Reject. They last until `scratch` is used again. */
Slice my_cell_describe(const MyCell *cell, Slice bytes, MyScratch *scratch, Slice *text);

/* cell_copy.c. The cell is for what the expression selects. */
const char *my_copy_expression(MyFlavor flavor, const MyColumn *column, const Field *field,
                               Arena *arena);
const char *my_copy_charset(MyFlavor flavor, const MyColumn *column, const Field *field);
MyCell my_copy_cell(const MysqlType *type, const MyCharset *charset, const Field *field);

/* cell_log.c. `logged` must be of that type, and the cell borrows its labels. */
MyCell my_log_cell(MyFlavor flavor, const MysqlType *type, const MyCharset *charset,
                   const BinlogColumn *logged, const Field *field);

static inline bool my_spelled_in(const Buffer *room, Slice *bytes)
{
    *bytes = buffer_slice(room);
    return true;
}

#endif
