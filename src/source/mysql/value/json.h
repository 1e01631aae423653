/* MySQL's binary JSON. */
#ifndef WALBERG_SOURCE_MYSQL_VALUE_JSON_H
#define WALBERG_SOURCE_MYSQL_VALUE_JSON_H

#include "base/buffer.h"

/* Appends the text that SELECT gives, whose strings need not be valid UTF-8. It fails, and may have
 * appended a part, if the document is damaged or its text would pass the 1 GiB that the server can
 * send. Time and memory are in proportion to the document. */
MUST_CHECK bool my_json_print(Slice document, Buffer *out);

#endif
