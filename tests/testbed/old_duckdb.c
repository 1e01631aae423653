/* Stands in for a libduckdb.so of another version. */
const char *duckdb_library_version(void);

const char *duckdb_library_version(void)
{
    return "v0.9.2";
}
