"""Values for the arguments of functions, as text that Postgres reads."""


def words(text):
    return text.split()


def listed(text):
    return text.split("|")


SMALL = words("0 1 2 3 -1 -2 5 7 12")
FRACTIONS = words("0 1 -1 0.5 -0.5 1.5 2.5 -2.5 2 10 0.1 0.999 12.345 -1234.5678 100 0.00012")
SPECIALS = words("NaN Infinity -Infinity")
TIMESTAMPS = listed(
    "2026-01-31 12:34:56.789|2024-02-29 00:00|2026-03-08 02:30|2026-03-07 02:30|2026-11-01 01:30|"
    "2026-10-31 23:59:59.999999|2021-01-03 08:05|"
    "2024-12-30 13:00:01.5|2000-01-01|1969-12-31 23:59:59|"
    "1883-11-18 11:00|0001-01-01|0044-03-15 10:00 BC|0001-12-31 BC|"
    "12345-06-07 08:09|infinity|-infinity"
)
JSON = [
    *words(
        'null true 1 -1.50 1e3 "a" "" [] {} ["a"] [1.0] [[1]] {"a":1} '
        '{"a":{}} 12345678901234567890.123'
    ),
    r'"é\n\"\u00e9\ud83d\ude00\/\u001f"',
    ' [1, "a", null ,[2,{"a":[3]}], {"b" : null}, 1.50] ',
    '{"b": [1, 2, {"c": null}], "a": {"b": {"c": "x"}, "a": 1.0}, "aa": null, "0": true}',
    r'{"a": 1, "a": "last", "\u0062": "}\\", "é": false, "": [",", ":"]}',
    '{"a": {"a": 1}, "b": [2]}',
]

BY_TYPE = {
    "bool": words("true false"),
    "int2": [*SMALL, *words("100 32767 -32768")],
    "int4": [*SMALL, *words("33 1000 2147483647 -2147483648")],
    "int8": [*SMALL, *words("65 4294967296 9223372036854775807 -9223372036854775808")],
    "float4": [*FRACTIONS, *SPECIALS, *words("1e30 1e-30")],
    "float8": [*FRACTIONS, *SPECIALS, *words("1e300 1e-300 -0 1e15")],
    "numeric": [
        *FRACTIONS[1:],
        *SPECIALS,
        *words("0.00 1.10 9999 10000 1e-25 1e45 999999999999999999999999999999999999.999 -3.000"),
    ],
    "text": [
        "",
        " ",
        *listed(
            "a|b|ab|,|abc|a,b,,c,|  Hello wORLD's 1st  |éßÀ😀e\u0301|a\\b\"c\nd|select|_x1|\u00a0a"
        ),
    ],
    "name": words("utf8 UTF-8"),
    "bpchar": listed("|a|ab  | é "),
    "bytea": [r"\x", r"\x00", r"\x61", r"\xc3a9", r"\xff005c27", "abc" * 19, "a" * 130],
    "date": listed(
        "2026-01-31|2024-02-29|2021-01-03|2024-12-30|1969-12-31|0001-01-01|0044-03-15 BC|"
        "0001-12-31 BC|4714-11-24 BC|5874897-12-31|infinity|-infinity"
    ),
    "time": words("00:00 00:00:00.000001 12:34:56.789 13:00 23:59:59.999999 24:00"),
    "timestamp": TIMESTAMPS,
    "timestamptz": [*TIMESTAMPS, "2026-11-01 05:30Z", "2026-11-01 06:30Z"],
    "interval": listed(
        "0|1 day|-1 day|1 mon|-13 mon|1 hour|25 hours|15 min|-00:00:01.5|45 days|1 mon -1 hour|"
        "1 year 2 mon 3 days 04:05:06.789|-1 mon 35 days -49 hours|1234 years|5:30"
    ),
    "json": JSON,
    "jsonb": JSON,
    "uuid": ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"],
    "inet": words(
        "10.0.0.1 10.0.0.0/8 10.1.2.3/16 10.128.0.0/9 0.0.0.0/0 ::1 "
        "2001:db8::/32 2001:db8::5 ::ffff:1.2.3.4"
    ),
    "int2vector": listed("|1|3 1 2"),
    "oidvector": listed("|1|3 1 2"),
    "int4[]": words("{} {1} {2,1} {1,2,3,1} {NULL} {1,NULL,2}"),
    "text[]": words(
        '{} {a} {b} {a,b} {a,b,c} {b,2,c} {0} {-1} {3,1,a} {b,9} {b,-9} {NULL} {a,NULL} {"",é}'
    ),
    "numeric[]": words("{} {1.0} {1.00,2,NULL} {NaN,0.5,1}"),
    "bool[]": words("{} {t,f,NULL}"),
    "timestamptz[]": ['{"2000-01-01",infinity}', '{"2024-02-29 00:00",NULL}'],
    "float8[]": words("{} {0.5} {0,0.25,NULL,1}"),
    "int4range": words("empty [1,3) (,2) [2,) (,)"),
    "int8range": words("empty [1,3) (,2) [2,)"),
    "numrange": words("empty [0.5,1.50] (1,2) (,0] [-1,)"),
    "daterange": words("empty [2024-02-29,2026-01-31) (,2024-12-30] [2021-01-03,infinity)"),
    "tsrange": listed("empty|[2000-01-01,2024-02-29]|(2000-01-01,)|[0044-03-15 BC,2000-01-01)"),
    "tstzrange": listed("empty|[2000-01-01,2024-02-29]|(2000-01-01,)|(,2026-03-08 02:30)"),
}

ELEMENTS = words("int4 text numeric bool timestamptz")
SCALARS = [
    *ELEMENTS,
    *words("int8 float8 bpchar bytea date time timestamp interval jsonb uuid inet"),
]
ANY = [*SCALARS, *words("json int4[] text[] numeric[] timestamptz[]")]

UNITS = words(
    "microseconds milliseconds second minute hour day week month "
    "quarter year decade century millennium "
    "epoch julian isoyear dow isodow doy timezone timezone_hour timezone_minute YEARS mins nonsense"
)
ZONES = words("UTC America/New_York asia/kolkata Australia/Lord_Howe PST +03 -05:30 UTC+2 Nowhere")
PATTERNS = [
    *words(
        r"a ^a b$ . ^.*$ a|ab (a|ab)(c)? a*? a+?b* x* (a)(x)?(b) "
        r"[a-c]+ [^a] []a] [a\-c] [[:alpha:]]+ "
        r"[[:upper:]] \w+ \W \s+ \d \mw \yH d\M (\w)\1 a{2} l{1,2} a{,2} "
        r", ,* É (?i)HELLO ***=a,b (?n)^d "
        r"a(?=b) (?<!a)b \x61 \u00e9 \B c.d (.*?),(.*) (.*),(.*?) a?(ab)? (?:a|b)+ \Aa c\Z \141 "
        r"( ) [a a** *a a{3,2} a{256} \q [b-a] (?<x>a) (?z)a \1 [[:no:]] ^*"
    ),
    "",
    "(?x) a b # comment",
    "\\",
]
FLAGS = ["", "", "", *words("i g gi n s x q z")]
SIMILAR = [
    "",
    *words(r'a% _b_ (a|b)* [a%_]+ a.b ^$ \% #% %#"b#"% \"\"\" []a] [^]%]% [[:alpha:]%]_ é\é'),
]
TIME_PICTURES = [
    "",
    *listed(
        "YYYY-MM-DD HH24:MI:SS.US|yyyy mm dd hh12:mi am|"
        "FMDay, FMDDth FMMonth Y,YYY|DAY Day day DY Dy dy|"
        "MONTH Month month MON Mon mon|YYY YY Y CC Q BC b.c. P.M.|IYYY-IW-ID IDDD IYY IY I J|"
        "DDD D W WW RM rm FMRM|MS FF1 FF4 SSSS SSSSS HH|TZ tz OF TZH:TZM FMOF|TMMonth TMDay|"
        'DDTH MMth FMHH24 FMYYYY FMMI FMSS|"Q"Q "a \\"year\\"" \\"é\\|'
        'YYYY"W"WW|HH24:MI:SS|Yyyy Mm FX'
    ),
]
NUMBER_PICTURES = [
    "",
    *words(
        "9 999 0999 9990 999.99 990.00 000.000 .99 9,999.99 9G999D9 "
        "FM999.99 FM990.90 FM9,999,990.00 FM0000 "
        "FM999 S999 999S S990.9 FM999.9S MI999 999MI FM999MI PL999 SG999 "
        "999.9PR FM999PR 999th FM99TH L999 "
        '$999.99 99% 999. "a9"999 99999999999999999999.9999 9.9.9 S9S PR9 abc'
    ),
]
WRITTEN_TIMES = [
    tuple(pair.split("~"))
    for pair in listed(
        "2026-03-08~YYYY-MM-DD|20260308~YYYYMMDD|"
        "2026-3-8 2:30~YYYY-MM-DD HH24:MI|05 Dec 2000~DD Mon YYYY|"
        "5 DECEMBER 99~DD Month YY|12/25/26 11:05 pm~MM/DD/YY HH12:MI AM|"
        "2026-01-01 12:00 AM~YYYY-MM-DD HH:MI PM|"
        '2026-01-01T10:20:30.45~YYYY-MM-DD"T"HH24:MI:SS.MS|10:20:30.000123~HH24:MI:SS.US|'
        "2026-01-01 10:00 -05:30~YYYY-MM-DD HH24:MI TZH:TZM|"
        "2026 10 +03~YYYY HH24 TZH|2026 060~YYYY DDD|"
        "2026-10-4~IYYY-IW-ID|2026-10~IYYY-IW|2026 10~YYYY WW|"
        "2020 371~IYYY IDDD|2451545~J|44 BC~YYYY BC|"
        "  2000    JUN~YYYY MON|2000/JUN~FXYYYY MON|2000 - 06~YYYY-MM|"
        "2000y6m~YYYYxMMx|Monday 2026~Day YYYY|"
        "2026~YYYY-MM-DD|2026-01-02 rest~YYYY-MM-DD|~YYYY|"
        "1st 2026~DDth YYYY|695~YYY|5~Y|2026 3661~YYYY SSSS|"
        "2026-02-30~YYYY-MM-DD|2026-13-01~YYYY-MM-DD|25:00~HH24:MI|"
        "13~HH12|x~YYYY|202~YYYYMM|Foo~Mon|"
        "2026 1~YYYY IW|1 2~MM MM|99999999999~YYYY|060~DDD|UTC~TZ|"
        "2026 16~YYYY TZH|2026 366~YYYY DDD"
    )
]
FORMATS = listed("|%s|%s, %s|%I.%L|%2$s %1$s %s|%%|%5s.%-5s.|%*s.|%1$*2$s.|%|%d|%0$s|%3$s|é%3L")
ENCODINGS = words("hex base64 escape HEX other")
PLAIN_FLOATS = dict.fromkeys(range(2), (*FRACTIONS, *SPECIALS))
COUNTS = [*SMALL, "40"]
MODERATE = words("0 1 -1 2 0.5 2.5 10 -3.25 100 7")

# For a function, and perhaps one of its lists of arguments: other values for an argument, by its
# place from 0. A tuple of places takes its values together.
BY_FUNCTION = {
    "extract date_part": {0: UNITS},
    "date_trunc": {0: UNITS, 2: ZONES},
    "timezone(text,timestamp) timezone(text,timestamptz)": {0: ZONES},
    "to_char(timestamp,text) to_char(timestamptz,text)": {1: TIME_PICTURES},
    "to_char(interval,text)": {
        1: [*TIME_PICTURES[:6], "YYYY MM DD HH24 HH12 MI SS MS DDD SSSS Q RM"]
    },
    "to_char": {1: NUMBER_PICTURES},
    "to_date to_timestamp(text,text)": {(0, 1): WRITTEN_TIMES},
    "to_timestamp": {0: [*FRACTIONS, *SPECIALS, *words("1774000000.1234565 1e13 -3e11")]},
    "make_date make_timestamp make_timestamptz": {
        0: words("2024 2026 1 -44 0"),
        1: words("1 2 3 12 13"),
        2: words("1 8 28 29"),
        3: words("0 2 23 24"),
        4: words("0 30 59"),
        5: words("0 1.5 59.9999999 60 61"),
        6: words("UTC America/New_York PST +03 -05:30"),
    },
    "make_time": {0: words("0 2 23 24 -1"), 1: words("0 59 60"), 2: words("0 1.5 60 61 NaN")},
    "make_interval": dict.fromkeys(range(6), SMALL) | {6: FRACTIONS},
    "~(text,text) ~(bpchar,text) ~* !~ !~* substring(text,text)": {1: PATTERNS},
    "regexp_like regexp_match regexp_matches regexp_split_to_array regexp_split_to_table": {
        1: PATTERNS,
        2: FLAGS,
    },
    "regexp_replace(text,text,text,text)": {
        1: PATTERNS,
        2: ["", "X", r"<\1\&\2>", "\\\\\\x\\"],
        3: FLAGS,
    },
    "regexp_replace": {
        1: PATTERNS,
        2: ["X", r"<\&>"],
        3: words("1 2 4 0"),
        4: words("0 1 2"),
        5: FLAGS,
    },
    "regexp_count": {1: PATTERNS, 2: words("1 2 4 0"), 3: FLAGS},
    "regexp_substr": {
        1: PATTERNS[:20],
        2: words("1 1 2"),
        3: words("1 1 2"),
        4: FLAGS,
        5: words("0 1 2"),
    },
    "regexp_instr": {
        1: PATTERNS,
        2: words("1 2"),
        3: words("1 2"),
        4: words("0 1 0 1 2"),
        5: FLAGS,
        6: words("0 1 2"),
    },
    "similar_to_escape": {0: SIMILAR, 1: ["", "#", "\\", "é", "ab"]},
    "~~ !~~ ~~* !~~*": {1: ["", *words(r"% a% _ %B% a\\b% \a É% %\_%")]},
    "format": {0: FORMATS},
    "encode": {1: ENCODINGS},
    "decode": {0: ["", *listed(r"61 62|6|zz|YQ==|YWI=|YW Jj|YQ|Y===|a\\b\001|\9|é")], 1: ENCODINGS},
    "repeat lpad rpad": {1: COUNTS},
    "round trunc": {1: COUNTS},
    "chr": {0: words("-1 0 1 65 233 8364 55296 128512 1114112")},
    "generate_series(timestamp,timestamp,interval) "
    "generate_series(timestamptz,timestamptz,interval)": {
        0: listed("2026-01-31|2026-03-07 02:30"),
        1: listed("2026-01-01|2026-03-10|2026-06-01"),
        2: listed("1 mon|1 day|-7 days|100 hours|0"),
    },
    "generate_series(numeric,numeric) generate_series(numeric,numeric,numeric)": dict.fromkeys(
        range(3), (*MODERATE, "NaN")
    ),
    "generate_series ntile": dict.fromkeys(range(3), SMALL),
    # walberg gives an infinity or 0 where Postgres finds such a product out of range.
    "*(float4,float4) *(float4,float8) *(float8,float4) *(float8,float8)": PLAIN_FLOATS,
    # Postgres overflows here, and gives what it gets.
    "right": {1: COUNTS},
    "width_bucket(float8,float8,float8,int4)": dict.fromkeys(range(3), PLAIN_FLOATS[0]),
    "age": dict.fromkeys(range(2), TIMESTAMPS[:-2]),
    # Postgres raises an error if a square overflows, even for avg.
    "avg(float8) stddev(float8) stddev_samp(float8) stddev_pop(float8) "
    "variance(float8) var_samp(float8) "
    "var_pop(float8) corr covar_pop covar_samp regr_avgx regr_avgy "
    "regr_count regr_intercept regr_r2 regr_slope "
    "regr_sxx regr_sxy regr_syy": PLAIN_FLOATS,
    "json_extract_path json_extract_path_text jsonb_extract_path jsonb_extract_path_text": {
        0: JSON[-4:]
    }
    | dict.fromkeys(range(1, 5), ("a", "b", "0", "2")),
    "->(json,text) ->(jsonb,text) ->>(json,text) ->>(jsonb,text) ?(jsonb,text) -(jsonb,text)": {
        (0, 1): [(value, key) for value in JSON[-7:] + JSON[4:9] for key in ("a", "b", "é", "")]
    },
    "#> #>> #- jsonb_set": {0: JSON[-4:] * 2 + JSON[:8]},
    "lag lead nth_value": {1: SMALL},
    "generate_subscripts array_length array_lower array_upper": {1: words("1 1 1 0 2")},
    "percentile_cont(float8,float8) percentile_cont(float8,interval) "
    "percentile_disc(float8,anyelement)": {0: words("0 0.1 0.5 0.75 1 2")},
}
