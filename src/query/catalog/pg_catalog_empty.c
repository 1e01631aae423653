/* The relations of pg_catalog that clients join to, and for which a lake has no rows. */
#include "query/catalog/system.h"

static const SystemRelation relations[] = {
    {2600, "pg_aggregate",
     "aggfnoid regproc; aggkind char; aggnumdirectargs int2; aggtransfn regproc; "
     "aggfinalfn regproc; aggcombinefn regproc; aggserialfn regproc; aggdeserialfn regproc; "
     "aggmtransfn regproc; aggminvtransfn regproc; aggmfinalfn regproc; aggfinalextra bool; "
     "aggmfinalextra bool; aggfinalmodify char; aggmfinalmodify char; aggsortop oid; "
     "aggtranstype oid; aggtransspace int4; aggmtranstype oid; aggmtransspace int4; "
     "agginitval text; aggminitval text",
     NULL},
    {2604, "pg_attrdef", "oid oid; adrelid oid; adnum int2; adbin pg_node_tree", NULL},
    {1261, "pg_auth_members", "roleid oid; member oid; grantor oid; admin_option bool", NULL},
    {12085, "pg_available_extension_versions",
     "name; version text; installed bool; superuser bool; trusted bool; relocatable bool; "
     "schema; requires name[]; comment text",
     NULL},
    {12081, "pg_available_extensions",
     "name; default_version text; installed_version text; comment text", NULL},
    {2605, "pg_cast",
     "oid oid; castsource oid; casttarget oid; castfunc oid; castcontext char; castmethod char",
     NULL},
    {2607, "pg_conversion",
     "oid oid; conname; connamespace oid; conowner oid; conforencoding int4; "
     "contoencoding int4; conproc regproc; condefault bool",
     NULL},
    {2964, "pg_db_role_setting", "setdatabase oid; setrole oid; setconfig text[]", NULL},
    {826, "pg_default_acl",
     "oid oid; defaclrole oid; defaclnamespace oid; defaclobjtype char; defaclacl aclitem[]", NULL},
    {2608, "pg_depend",
     "classid oid; objid oid; objsubid int4; refclassid oid; refobjid oid; refobjsubid int4; "
     "deptype char",
     NULL},
    {2609, "pg_description", "objoid oid; classoid oid; objsubid int4; description text", NULL},
    {3466, "pg_event_trigger",
     "oid oid; evtname; evtevent; evtowner oid; evtfoid oid; evtenabled char; evttags text[]",
     NULL},
    {3079, "pg_extension",
     "oid oid; extname; extowner oid; extnamespace oid; extrelocatable bool; extversion text; "
     "extconfig oid[]; extcondition text[]",
     NULL},
    {2328, "pg_foreign_data_wrapper",
     "oid oid; fdwname; fdwowner oid; fdwhandler oid; fdwvalidator oid; fdwacl aclitem[]; "
     "fdwoptions text[]",
     NULL},
    {1417, "pg_foreign_server",
     "oid oid; srvname; srvowner oid; srvfdw oid; srvtype text; srvversion text; "
     "srvacl aclitem[]; srvoptions text[]",
     NULL},
    {3118, "pg_foreign_table", "ftrelid oid; ftserver oid; ftoptions text[]", NULL},
    {12010, "pg_group", "groname; grosysid oid; grolist oid[]", NULL},
    {2611, "pg_inherits", "inhrelid oid; inhparent oid; inhseqno int4; inhdetachpending bool",
     NULL},
    {3394, "pg_init_privs",
     "objoid oid; classoid oid; objsubid int4; privtype char; initprivs aclitem[]", NULL},
    {2995, "pg_largeobject_metadata", "oid oid; lomowner oid; lomacl aclitem[]", NULL},
    {12073, "pg_locks",
     "locktype text; database oid; relation oid; page int4; tuple int2; virtualxid text; "
     "transactionid xid; classid oid; objid oid; objsubid int2; virtualtransaction text; "
     "pid int4; mode text; granted bool; fastpath bool; waitstart timestamptz",
     NULL},
    {12038, "pg_matviews",
     "schemaname; matviewname; matviewowner; tablespace; hasindexes bool; ispopulated bool; "
     "definition text",
     NULL},
    {2616, "pg_opclass",
     "oid oid; opcmethod oid; opcname; opcnamespace oid; opcowner oid; opcfamily oid; "
     "opcintype oid; opcdefault bool; opckeytype oid",
     NULL},
    {2617, "pg_operator",
     "oid oid; oprname; oprnamespace oid; oprowner oid; oprkind char; oprcanmerge bool; "
     "oprcanhash bool; oprleft oid; oprright oid; oprresult oid; oprcom oid; oprnegate oid; "
     "oprcode regproc; oprrest regproc; oprjoin regproc",
     NULL},
    {2753, "pg_opfamily", "oid oid; opfmethod oid; opfname; opfnamespace oid; opfowner oid", NULL},
    {3350, "pg_partitioned_table",
     "partrelid oid; partstrat char; partnatts int2; partdefid oid; partattrs int2vector; "
     "partclass oidvector; partcollation oidvector; partexprs pg_node_tree",
     NULL},
    {12018, "pg_policies",
     "schemaname; tablename; policyname; permissive text; roles name[]; cmd text; qual text; "
     "with_check text",
     NULL},
    {3256, "pg_policy",
     "oid oid; polname; polrelid oid; polcmd char; polpermissive bool; polroles oid[]; "
     "polqual pg_node_tree; polwithcheck pg_node_tree",
     NULL},
    {12090, "pg_prepared_xacts", "transaction xid; gid text; prepared timestamptz; owner; database",
     NULL},
    {6104, "pg_publication",
     "oid oid; pubname; pubowner oid; puballtables bool; pubinsert bool; pubupdate bool; "
     "pubdelete bool; pubtruncate bool; pubviaroot bool",
     NULL},
    {6237, "pg_publication_namespace", "oid oid; pnpubid oid; pnnspid oid", NULL},
    {6106, "pg_publication_rel",
     "oid oid; prpubid oid; prrelid oid; prqual pg_node_tree; prattrs int2vector", NULL},
    {12068, "pg_publication_tables",
     "pubname; schemaname; tablename; attnames name[]; rowfilter text", NULL},
    {12257, "pg_replication_slots",
     "slot_name; plugin; slot_type text; datoid oid; database; temporary bool; active bool; "
     "active_pid int4; xmin xid; catalog_xmin xid; restart_lsn pg_lsn; "
     "confirmed_flush_lsn pg_lsn; wal_status text; safe_wal_size int8; two_phase bool",
     NULL},
    {2618, "pg_rewrite",
     "oid oid; rulename; ev_class oid; ev_type char; ev_enabled char; is_instead bool; "
     "ev_qual pg_node_tree; ev_action pg_node_tree",
     NULL},
    {12023, "pg_rules", "schemaname; tablename; rulename; definition text", NULL},
    {3596, "pg_seclabel", "objoid oid; classoid oid; objsubid int4; provider text; label text",
     NULL},
    {2224, "pg_sequence",
     "seqrelid oid; seqtypid oid; seqstart int8; seqincrement int8; seqmax int8; seqmin int8; "
     "seqcache int8; seqcycle bool",
     NULL},
    {12048, "pg_sequences",
     "schemaname; sequencename; sequenceowner; data_type regtype; start_value int8; "
     "min_value int8; max_value int8; increment_by int8; cycle bool; cache_size int8; "
     "last_value int8",
     NULL},
    {1214, "pg_shdepend",
     "dbid oid; classid oid; objid oid; objsubid int4; refclassid oid; refobjid oid; "
     "deptype char",
     NULL},
    {2396, "pg_shdescription", "objoid oid; classoid oid; description text", NULL},
    {12227, "pg_stat_replication",
     "pid int4; usesysid oid; usename; application_name text; client_addr inet; "
     "client_hostname text; client_port int4; backend_start timestamptz; backend_xmin xid; "
     "state text; sent_lsn pg_lsn; write_lsn pg_lsn; flush_lsn pg_lsn; replay_lsn pg_lsn; "
     "write_lag interval; flush_lag interval; replay_lag interval; sync_priority int4; "
     "sync_state text; reply_time timestamptz",
     NULL},
    {12192, "pg_stat_user_indexes",
     "relid oid; indexrelid oid; schemaname; relname; indexrelname; idx_scan int8; "
     "idx_tup_read int8; idx_tup_fetch int8",
     NULL},
    {3381, "pg_statistic_ext",
     "oid oid; stxrelid oid; stxname; stxnamespace oid; stxowner oid; stxstattarget int4; "
     "stxkeys int2vector; stxkind char[]; stxexprs pg_node_tree",
     NULL},
    {12053, "pg_stats",
     "schemaname; tablename; attname; inherited bool; null_frac float4; avg_width int4; "
     "n_distinct float4; most_common_vals text; most_common_freqs float4[]; "
     "histogram_bounds text; correlation float4; most_common_elems text; "
     "most_common_elem_freqs float4[]; elem_count_histogram float4[]",
     NULL},
    {6100, "pg_subscription",
     "oid oid; subdbid oid; subskiplsn pg_lsn; subname; subowner oid; subenabled bool; "
     "subbinary bool; substream bool; subtwophasestate char; subdisableonerr bool; "
     "subconninfo text; subslotname; subsynccommit text; subpublications text[]",
     NULL},
    {2620, "pg_trigger",
     "oid oid; tgrelid oid; tgparentid oid; tgname; tgfoid oid; tgtype int2; tgenabled char; "
     "tgisinternal bool; tgconstrrelid oid; tgconstrindid oid; tgconstraint oid; "
     "tgdeferrable bool; tginitdeferred bool; tgnargs int2; tgattr int2vector; tgargs bytea; "
     "tgqual pg_node_tree; tgoldtable; tgnewtable",
     NULL},
    {3602, "pg_ts_config", "oid oid; cfgname; cfgnamespace oid; cfgowner oid; cfgparser oid", NULL},
    {3600, "pg_ts_dict",
     "oid oid; dictname; dictnamespace oid; dictowner oid; dicttemplate oid; dictinitoption text",
     NULL},
    {3601, "pg_ts_parser",
     "oid oid; prsname; prsnamespace oid; prsstart regproc; prstoken regproc; prsend regproc; "
     "prsheadline regproc; prslextype regproc",
     NULL},
    {3764, "pg_ts_template",
     "oid oid; tmplname; tmplnamespace oid; tmplinit regproc; tmpllexize regproc", NULL},
    {12327, "pg_user_mappings",
     "umid oid; srvid oid; srvname; umuser oid; usename; umoptions text[]", NULL},
};

const SystemGroup pg_catalog_empty_group = {PG_CATALOG, relations, COUNT_OF(relations)};
