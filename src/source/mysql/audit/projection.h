/* What an audit selects of a table, and how the server's answers become the lake's types. */
#ifndef WALBERG_SOURCE_MYSQL_AUDIT_PROJECTION_H
#define WALBERG_SOURCE_MYSQL_AUDIT_PROJECTION_H

#include "source/audit.h"
#include "source/mysql/copy/views.h"
#include "source/mysql/table.h"

/* It never changes, so threads may share it. */
typedef struct MyProjection MyProjection;

/* It borrows the table, and may ask the server's control connection about a character set. */
MUST_CHECK bool my_projection_make(const MyServer *server, const MyTable *table, Arena *arena,
                                   MyProjection **out, Error *err);

/* As my_views_scan. */
MUST_CHECK bool my_projection_read(const MyProjection *projection, MyViews *views, size_t view,
                                   MyRanges *ranges, size_t chunk, RowVisitor visitor, Error *err);

#endif
