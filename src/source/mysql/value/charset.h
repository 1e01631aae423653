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

#endif
