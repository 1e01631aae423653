# The system libraries that walberg links, each as a target lib::NAME. They are looked up by header
# and file name, since not all of them ship a pkg-config or CMake file.

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

function(walberg_library name library header package)
    find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES postgresql)
    find_library(${name}_LIBRARY ${library})
    if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
        message(FATAL_ERROR "lib${library} is missing: install ${package}, or run ./dev build")
    endif()
    add_library(lib::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(lib::${name} PROPERTIES
        IMPORTED_LOCATION "${${name}_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
endfunction()

walberg_library(brotlidec brotlidec brotli/decode.h libbrotli-dev)
walberg_library(crypto crypto openssl/evp.h libssl-dev)
walberg_library(curl curl curl/curl.h libcurl4-openssl-dev)
walberg_library(expat expat expat.h libexpat1-dev)
walberg_library(idn idn stringprep.h libidn-dev)
walberg_library(gmp gmp gmp.h libgmp-dev)
walberg_library(jansson jansson jansson.h libjansson-dev)
walberg_library(lz4 lz4 lz4.h liblz4-dev)
walberg_library(mariadb mariadb mariadb/mysql.h libmariadb-dev)
walberg_library(mpfr mpfr mpfr.h libmpfr-dev)
walberg_library(pcre2 pcre2-8 pcre2.h libpcre2-dev)
walberg_library(pg_query pg_query pg_query.h libpg-query-dev)
walberg_library(pq pq libpq-fe.h libpq-dev)
walberg_library(rdkafka rdkafka librdkafka/rdkafka.h librdkafka-dev)
walberg_library(roaring roaring roaring/roaring.h libroaring-dev)
walberg_library(simdjson simdjson simdjson.h libsimdjson-dev)
walberg_library(snappy snappy snappy-c.h libsnappy-dev)
walberg_library(ssl ssl openssl/ssl.h libssl-dev)
walberg_library(xxhash xxhash xxhash.h libxxhash-dev)
walberg_library(yaml yaml yaml.h libyaml-dev)
walberg_library(zlib z zlib.h zlib1g-dev)
walberg_library(zstd zstd zstd.h libzstd-dev)

# Else CRoaring's headers include every x86 intrinsic, which takes longer to parse than most of our
# files take to compile. The inline functions that we call use none.
set_target_properties(lib::roaring PROPERTIES INTERFACE_COMPILE_DEFINITIONS DISABLE_X64)
