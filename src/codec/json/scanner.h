/* Between parser.c and simdjson. It is read as C and as C++, so it uses none of our headers. */
#ifndef WALBERG_CODEC_JSON_SCANNER_H
#define WALBERG_CODEC_JSON_SCANNER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct JsonScanner JsonScanner;
typedef struct JsonTree JsonTree;

typedef struct {
    const char *data;
    size_t size;
} JsonText;

typedef enum {
    JSON_SCAN_DONE,
    JSON_SCAN_STOPPED, /* by the tree */
    JSON_SCAN_NO_MEMORY,
    JSON_SCAN_NOT_UTF8,
    JSON_SCAN_BAD_STRING,
    JSON_SCAN_BAD_STRUCTURE,
} JsonScan;

/* NULL without memory. */
JsonScanner *json_scanner_create(void);

/* Takes NULL. */
void json_scanner_free(JsonScanner *scanner);

/* Gives the tree each value of a text that has exactly one at its top. */
JsonScan json_scan(JsonScanner *scanner, JsonText text, JsonTree *tree);

/* What the scanner calls; false stops it. Names and texts lie in the scanned text, or are what
 * json_tree_keep made of them. A word is any value without quotes or brackets, and is unchecked. */
JsonText json_tree_keep(JsonTree *tree, JsonText unescaped);
bool json_tree_add_string(JsonTree *tree, JsonText name, JsonText text);
bool json_tree_add_word(JsonTree *tree, JsonText name, JsonText word);
bool json_tree_open(JsonTree *tree, JsonText name, bool is_object);
void json_tree_close(JsonTree *tree, size_t count);

#ifdef __cplusplus
}
#endif

#endif
