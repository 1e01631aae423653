/* A server's character sets, which turn into UTF-8 just as the server would turn them. */
#ifndef WALBERG_SOURCE_MYSQL_VALUE_CHARSET_H
#define WALBERG_SOURCE_MYSQL_VALUE_CHARSET_H

#include "source/mysql/connection.h"

typedef struct MyCharsets MyCharsets;
typedef struct MyCharset MyCharset;

/* It asks the server nothing yet. Any thread may use it, each with a connection of its own. */
MyCharsets *my_charsets_create(void);

/* Takes NULL. */
void my_charsets_free(MyCharsets *charsets);

/* The first use of each may ask the server. It lasts as long as `charsets`. */
MUST_CHECK bool my_charset_named(MyCharsets *charsets, MyConnection *connection, const char *name,
                                 const MyCharset **out, Error *err);
MUST_CHECK bool my_charset_of_collation(MyCharsets *charsets, MyConnection *connection,
                                        uint32_t collation, const MyCharset **out, Error *err);

/* Appends valid UTF-8. Returns false if U+FFFD stands for something that Unicode lacks. */
bool my_charset_append(const MyCharset *charset, Slice bytes, Buffer *out);

/* For bytes that convert exactly: whether they spell a character in another way than the server
 * does, as cp932 can. Then other bytes give the same text. */
bool my_charset_has_twin(const MyCharset *charset, Slice bytes);

/* Appends a comma in the set's own bytes. */
void my_charset_append_comma(const MyCharset *charset, Buffer *out);

/* Sets are the same only if their addresses are. `binary` converts as if it were UTF-8. */
const char *my_charset_name(const MyCharset *charset);
const MyCharset *my_charset_utf8(void);
const MyCharset *my_charset_binary(void);

#endif
