/* Deletion vectors, in Puffin files. */
#ifndef WALBERG_LAKE_ICEBERG_FILES_VECTOR_DELETES_H
#define WALBERG_LAKE_ICEBERG_FILES_VECTOR_DELETES_H

#include "lake/iceberg/files/data_file.h"

/* Hands over the rows of each of `vectors`, with its place among them, in any order. The visit
 * frees the bitmap, and by giving false finds fault with it. Errors are as those of a FileReader.
 */
typedef bool VectorVisit(void *context, size_t index, roaring_bitmap_t *rows, Error *err);
MUST_CHECK bool vector_deletes_visit(const TableContext *context, const LiveFile *const *vectors,
                                     size_t count, VectorVisit *visit, void *visit_context,
                                     Error *err);

/* Notes what the vectors delete from `files`, which data_files_sort has sorted. Errors are as those
 * of a FileReader. */
MUST_CHECK bool vector_deletes_read(const TableContext *context, const LiveFile *const *vectors,
                                    size_t count, const DataFileList *files, Error *err);

/* Writes one file, with a vector of all the deleted rows of each of `targets`, in their order.
 * There is at least one target, and each has such rows. */
MUST_CHECK bool vector_deletes_write(const TableContext *context, const DataFileList *targets,
                                     WrittenFile **out, Error *err);

#endif
