#include "query/session/setting_rules.h"

#define LEVELS "serializable, repeatable read, read committed, read uncommitted"
#define WAIT(name, fallback)                                           \
    {                                                                  \
        name, fallback, .check = check_milliseconds, .most = INT32_MAX \
    }
#define MEMORY(name, fallback)                                                   \
    {                                                                            \
        name, fallback, .check = check_kilobytes, .least = -1, .most = INT32_MAX \
    }
#define COUNT(name, fallback)                                     \
    {                                                             \
        name, fallback, .check = check_integer, .most = INT32_MAX \
    }
#define SWITCH(name, fallback)              \
    {                                       \
        name, fallback, .check = check_bool \
    }
#define FIXED_SWITCH(name, fallback)              \
    {                                             \
        name, fallback, .check = check_fixed_bool \
    }
#define LOCALE(name)                                                                  \
    {                                                                                 \
        name, "C", .check = check_choice, .choices = "C, POSIX, C.UTF-8, en_US.UTF-8" \
    }
#define FACT(name, value)          \
    {                              \
        name, value, .check = NULL \
    }

static const SettingRule rules[] = {
    /* What a client can choose. */
    {"application_name", "", .check = check_application_name, .is_reported = true},
    {"client_encoding", "UTF8", .check = check_encoding, .is_reported = true},
    {"client_min_messages", "notice", .check = check_choice,
     .choices = "debug5, debug4, debug3, debug2, debug1, debug, log, info, notice, warning, error"},
    {"extra_float_digits", "1", .check = check_integer, .least = -15, .most = 3},
    WAIT("idle_in_transaction_session_timeout", "0"),
    WAIT("idle_session_timeout", "0"),
    {"IntervalStyle", "postgres", .check = check_choice,
     .choices = "postgres, iso_8601; postgres_verbose, sql_standard", .is_reported = true},
    {"search_path", "\"$user\", public", .check = check_search_path, .is_list = true,
     .holds_names = true},
    {"statement_timeout", "0", .check = check_statement_timeout, .most = INT32_MAX},
    {"TimeZone", "UTC", .check = check_time_zone, .is_reported = true},
    {"walberg.as_of", "", .check = check_as_of},

    /* Every transaction reads one moment and writes nothing, which satisfies any level. */
    {"default_transaction_isolation", "repeatable read", .check = check_choice, .choices = LEVELS},
    {"transaction_isolation", "repeatable read", .check = check_choice, .choices = LEVELS,
     .is_local = true},
    {"default_transaction_read_only", "on", .check = check_read_only, .is_reported = true},
    {"transaction_read_only", "on", .check = check_read_only, .is_local = true},
    SWITCH("default_transaction_deferrable", "off"),
    {"transaction_deferrable", "off", .check = check_bool, .is_local = true},

    /* What can be set only to what it is. */
    FIXED_SWITCH("array_nulls", "on"),
    {"backslash_quote", "safe_encoding", .check = check_choice,
     .choices = "safe_encoding, on; off"},
    {"bytea_output", "hex", .check = check_choice, .choices = "hex; escape"},
    {"DateStyle", "ISO, MDY", .check = check_date_style, .is_reported = true, .is_list = true},
    LOCALE("lc_messages"),
    {"lc_monetary", "C", .check = check_choice, .choices = "C, POSIX, C.UTF-8"},
    {"lc_numeric", "C", .check = check_choice, .choices = "C, POSIX, C.UTF-8"},
    LOCALE("lc_time"),
    FIXED_SWITCH("quote_all_identifiers", "off"),
    {"role", "none", .check = check_role},
    {"session_authorization", "", .check = check_role, .is_reported = true},
    {"standard_conforming_strings", "on", .check = check_fixed_bool, .is_reported = true},
    {"timezone_abbreviations", "Default", .check = check_choice,
     .choices = "Default; Australia, India"},
    FIXED_SWITCH("transform_null_equals", "off"),
    {"walberg.read", "checkpoint", .check = check_choice, .choices = "checkpoint; fresh"},
    {"xmlbinary", "base64", .check = check_choice, .choices = "base64; hex"},
    {"xmloption", "content", .check = check_choice, .choices = "content; document"},

    /* What tools set, and no answer depends on. */
    SWITCH("check_function_bodies", "on"),
    WAIT("client_connection_check_interval", "0"),
    {"cursor_tuple_fraction", "0.1", .check = check_text},
    {"default_table_access_method", "heap", .check = check_text},
    {"default_tablespace", "", .check = check_text},
    SWITCH("default_with_oids", "off"),
    MEMORY("effective_cache_size", "4GB"),
    SWITCH("enable_bitmapscan", "on"),
    SWITCH("enable_hashagg", "on"),
    SWITCH("enable_hashjoin", "on"),
    SWITCH("enable_indexonlyscan", "on"),
    SWITCH("enable_indexscan", "on"),
    SWITCH("enable_material", "on"),
    SWITCH("enable_mergejoin", "on"),
    SWITCH("enable_nestloop", "on"),
    SWITCH("enable_seqscan", "on"),
    SWITCH("enable_sort", "on"),
    SWITCH("escape_string_warning", "on"),
    COUNT("from_collapse_limit", "8"),
    SWITCH("geqo", "on"),
    SWITCH("jit", "off"),
    COUNT("join_collapse_limit", "8"),
    WAIT("lock_timeout", "0"),
    MEMORY("maintenance_work_mem", "64MB"),
    COUNT("max_parallel_workers_per_gather", "2"),
    {"plan_cache_mode", "auto", .check = check_choice,
     .choices = "auto, force_generic_plan, force_custom_plan"},
    {"random_page_cost", "4", .check = check_text},
    SWITCH("row_security", "on"),
    SWITCH("synchronize_seqscans", "on"),
    {"synchronous_commit", "on", .check = check_text},
    COUNT("tcp_keepalives_count", "0"),
    COUNT("tcp_keepalives_idle", "0"),
    COUNT("tcp_keepalives_interval", "0"),
    MEMORY("temp_buffers", "8MB"),
    MEMORY("work_mem", "4MB"),

    /* What is only read. */
    FACT("block_size", "8192"),
    {"in_hot_standby", "off", .is_reported = true},
    {"integer_datetimes", "on", .is_reported = true},
    {"is_superuser", "off", .is_reported = true},
    FACT("lc_collate", "C"),
    FACT("lc_ctype", "C.UTF-8"),
    FACT("max_connections", ""),
    FACT("max_function_args", "100"),
    FACT("max_identifier_length", "63"),
    FACT("max_index_keys", "32"),
    FACT("max_prepared_transactions", "0"),
    FACT("password_encryption", "scram-sha-256"),
    {"server_encoding", "UTF8", .is_reported = true},
    {"server_version", "15.0 (walberg " WALBERG_VERSION ")", .is_reported = true},
    FACT("server_version_num", "150000"),
};

const SettingRule setting_rule_custom = {"", "", .check = check_text};

const SettingRule *setting_rules(size_t *count)
{
    *count = COUNT_OF(rules);
    return rules;
}
