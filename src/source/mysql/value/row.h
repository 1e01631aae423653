/* Turns a row's cells into a row of a batch, for the copy and the stream alike. */
#ifndef WALBERG_SOURCE_MYSQL_VALUE_ROW_H
#define WALBERG_SOURCE_MYSQL_VALUE_ROW_H

#include "source/mysql/binlog/table_map.h"
#include "source/mysql/server.h"
#include "source/mysql/table.h"
#include "source/mysql/value/cell.h"

/* The lake's type where the user asks for `wanted`. ERROR_USAGE if no value could be held so. */
MUST_CHECK bool my_type_override(const MyColumn *column, Type wanted, Type *out, Error *err);

/* How the cells of some rows feed a table's fields. It holds the table and borrows nothing from a
 * map. It never changes, so threads may share it. */
typedef struct MyBinding MyBinding;

/* What a copy selects, as a list of expressions. Its session must first run MY_COPY_SESSION_SQL. */
#define MY_COPY_SESSION_SQL "set character_set_results = binary"
const char *my_copy_expressions(const MyServer *server, const MyTable *table, Arena *arena);

/* For the cells of that list. Both may ask the server about a character set. */
MUST_CHECK bool my_bind_copy(const MyServer *server, MyConnection *connection, const MyTable *table,
                             MyBinding **out, Error *err);

/* For the cells of a map with no obstacle. ERROR_CONFLICT says how its columns or its key are not
 * the table's, as in "the log has a column a that it lacks". */
MUST_CHECK bool my_bind_log(const MyServer *server, MyConnection *connection, const MyTable *table,
                            const TableMap *map, MyBinding **out, Error *err);

/* Takes NULL. */
void my_binding_free(MyBinding *binding);

/* For a table with a key: whether the two images have the same, byte for byte. */
bool my_binding_has_same_key(const MyBinding *binding, const Slice *before, const Slice *after);

/* For one thread. Zero it. The caller sets the first three, and may change them between rows. */
typedef struct {
    RejectHandler *on_reject;
    void *context;
    const char *position;
    MyScratch scratch;
    Buffer key;
} MyRowDecoder;

void my_row_decoder_free(MyRowDecoder *decoder);

/* MySQL selects an empty text, and only warns, for JSON that would pass max_allowed_packet. No
 * statement can fetch such a value, so the read must fail. */
MUST_CHECK bool my_refuse_withheld(const char *column, Error *err);

/* Each appends a value to every column of `out`, and leaves it to the caller to end the row. Both
 * fail with ERROR_DECISION for a key value that its column cannot hold, because that could merge
 * two rows. */
MUST_CHECK bool my_row_decode(MyRowDecoder *decoder, const MyBinding *binding, const Slice *cells,
                              Batch *out, Error *err);

/* For a row that is gone, whose values were reported when it came. With `key_only`, those that do
 * not name it are NULL. */
MUST_CHECK bool my_row_decode_old(MyRowDecoder *decoder, const MyBinding *binding,
                                  const Slice *cells, bool key_only, Batch *out, Error *err);

#endif
