/* The one table of options. Flags, variables, the YAML file, --help and the docs are made of it. */
#ifndef WALBERG_CMD_OPTIONS_H
#define WALBERG_CMD_OPTIONS_H

#include "base/log.h"
#include "pipeline/config.h"
#include "query/server.h"

/* A set of commands is an unsigned of these. */
enum {
    FOR_SYNC = 1 << 0,
    FOR_QUERY = 1 << 1,
    FOR_SNAPSHOTS = 1 << 2,
    FOR_USER_ADD = 1 << 3,
    FOR_RESYNC = 1 << 4,
    FOR_SCHEMA_LOG = 1 << 5,
    FOR_VERIFY = 1 << 6,
    FOR_MAINTAIN = 1 << 7,
    FOR_SERVING = FOR_SYNC | FOR_QUERY,
    FOR_PIPELINE = FOR_SYNC | FOR_RESYNC,
    FOR_SOURCE = FOR_PIPELINE | FOR_VERIFY,
    FOR_UPKEEP = FOR_PIPELINE | FOR_MAINTAIN,
    FOR_REMEMBERING = FOR_SOURCE | FOR_MAINTAIN,
    FOR_LAKE = FOR_SERVING | FOR_REMEMBERING | FOR_SNAPSHOTS | FOR_SCHEMA_LOG,
    FOR_ALL = FOR_LAKE | FOR_USER_ADD,
};

typedef struct {
    const char *schema;
    const char *name;
} QualifiedName;

typedef struct {
    const QualifiedName *items;
    size_t count;
} QualifiedNames;

typedef enum {
    EMIT_NOTHING,
    EMIT_SPARK_SQL,
} Emit;

/* Only the options of the command are set. */
typedef struct {
    const char *operand;     /* what follows the command, if it takes something */
    PipelineConfig pipeline; /* its catalog, system namespace and cache are every command's */
    QueryConfig query;
    uint64_t cache_bytes;
    const char *sql;
    bool csv;
    QualifiedNames tables; /* of --table */
    bool all;
    bool json;
    bool is_sole_writer;
    bool is_dry_run;
    Emit emit;
    const char *spark_catalog;
    const char *warehouse;
    const char *s3_endpoint;
    const char *config_path;
    LogLevel log_level;
    LogFormat log_format;
} Settings;

/* With the type of the field in Settings. */
typedef enum {
    OPTION_SOURCE,        /* const char *, which may hold a password */
    OPTION_PATH,          /* const char * */
    OPTION_URL,           /* const char *, of http or https */
    OPTION_IDENTIFIER,    /* const char *, of `letters`, and at most `most` long */
    OPTION_LAKE_NAME,     /* const char * */
    OPTION_TEMPLATE,      /* const char * */
    OPTION_TEXT,          /* const char * */
    OPTION_SQL,           /* const char *, in which ${ is not special */
    OPTION_TOPICS,        /* const char *; a list in the file becomes a comma list */
    OPTION_TABLE,         /* QualifiedNames */
    OPTION_CHOICE,        /* an enum, in the order of `choices` */
    OPTION_EITHER,        /* bool, which the second of two `choices` sets */
    OPTION_SWITCH,        /* bool */
    OPTION_COUNT,         /* int64_t, from `least` to `most` */
    OPTION_DURATION,      /* the same, in milliseconds */
    OPTION_SIZE,          /* the same, in bytes; signed or not */
    OPTION_TABLES,        /* TextList of at least `least` patterns */
    OPTION_PROPERTIES,    /* Properties */
    OPTION_SECRETS,       /* Properties, which are never shown */
    OPTION_PARTITIONS,    /* TermsByTable */
    OPTION_ORDERS,        /* the same */
    OPTION_TABLE_OPTIONS, /* Selection, of which it sets the options; only in the file */
    OPTION_VIEWS,         /* ServingViews; only in the file */
} OptionType;

/* The kind of source that an option is for. */
typedef enum {
    FITS_ANY,
    FITS_POSTGRES,
    FITS_MYSQL,
    FITS_KAFKA,
} OptionFit;

typedef struct {
    const char *name;
    const char *short_flag;
    unsigned commands; /* those that it belongs to; the others never look at it */
    unsigned required_by;
    OptionFit fit;
    bool is_remembered; /* sync keeps it in the lake, where other commands find it */
    bool may_differ;    /* from what is remembered, also for resync */
    OptionType type;
    size_t field;
    const char *heading;  /* starts a group in --help */
    const char *argument; /* what --help calls the value */
    const char *help;
    const char *fallback;       /* the default, as a user would write it */
    const char *fallback_help;  /* describes a default that cannot be written so */
    const char *example;        /* set if a command requires the option */
    const char *const *choices; /* ends with NULL */
    const char *letters;        /* allowed beside a-z and 0-9 */
    int64_t least;
    int64_t most;
} Option;

enum {
    OPTIONS_TOTAL = 69
};

extern const Option option_table[OPTIONS_TOTAL];

/* The place in the table, or OPTIONS_TOTAL. */
size_t option_find(const char *name);

static inline bool option_is_flag(const Option *option)
{
    return option->type != OPTION_TABLE_OPTIONS && option->type != OPTION_VIEWS;
}

/* Whether the flag adds to its earlier uses, where others replace them. */
static inline bool option_repeats(const Option *option)
{
    return option->type == OPTION_TABLE || option->type == OPTION_TABLES ||
           option->type == OPTION_PROPERTIES || option->type == OPTION_SECRETS ||
           option->type == OPTION_PARTITIONS || option->type == OPTION_ORDERS;
}

#endif
