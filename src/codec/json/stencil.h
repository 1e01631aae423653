/* The messages of a stream mostly differ only in their plain values. A stencil is a text that has
 * been parsed, with those cut out. Another text that has the same bytes between its values has the
 * same tree, so only the values need reading, which is several times faster than parsing it.
 *
 * A document keeps the stencils of the last few texts that were read into it. */
#ifndef WALBERG_CODEC_JSON_STENCIL_H
#define WALBERG_CODEC_JSON_STENCIL_H

#include "codec/datum.h"

/* Fills a cleared document just as the parser would. False says nothing about the text, and leaves
 * the document cleared. */
bool stencil_read(Slice text, Document *document);

/* After stencil_read has failed, and the parser has read the text into the document. */
void stencil_learn(Slice text, Document *document);

#endif
