/* Base64 with the standard alphabet and padding. Sizes are below 1 GiB. */
#ifndef WALBERG_CODEC_BASE64_H
#define WALBERG_CODEC_BASE64_H

#include "base/buffer.h"

void base64_format(Slice bytes, Buffer *out);

/* Appends the bytes, or nothing if the text has anything else, white space included. */
MUST_CHECK bool base64_parse(Slice text, Buffer *out);

#endif
