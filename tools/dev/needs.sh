# shellcheck shell=bash
# What each job needs, and the versions. Every need_* function is quick once it has been met.

# OLD is a minor release with the faults in logical decoding that walberg works around.
declare -A POSTGRES_VERSIONS=([14]=14.23 [15]=15.18 [16]=16.14 [17]=17.10 [18]=18.6 [OLD]=15.4)
ICEBERG_VERSION=1.12.0
# hadoop-aws must match Spark's Hadoop. The last two are the parts of AWS's SDK that it needs and
# Iceberg's bundle lacks, in the bundle's version. They stand in for 500 MB of the whole SDK.
SPARK_JARS=(
    "org.apache.iceberg:iceberg-spark-runtime-4.0_2.13:$ICEBERG_VERSION"
    "org.apache.iceberg:iceberg-aws-bundle:$ICEBERG_VERSION"
    org.apache.hadoop:hadoop-aws:3.4.1
    software.amazon.awssdk:apache-client:2.54.17
    software.amazon.awssdk:s3-transfer-manager:2.54.17
)
# For the benchmark's Spark job, in the versions that Spark names.
SPARK_KAFKA_JARS=(
    org.apache.spark:spark-sql-kafka-0-10_2.13:4.0.5
    org.apache.spark:spark-token-provider-kafka-0-10_2.13:4.0.5
    org.apache.kafka:kafka-clients:3.9.1
    org.apache.commons:commons-pool2:2.12.0
)
SPARK_JAVA_VERSIONS='17|21'
# Maven ends before the optimising compiler has repaid its work.
QUICK_JVM='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
DUCKDB_VERSION=1.5.5
# Its makers' npm packages hold the library, and their Python source archive holds its header.
DUCKDB_NPM_VERSION=$DUCKDB_VERSION-r.5
declare -A DUCKDB_NPM_MACHINES=([x86_64]=x64 [aarch64]=arm64)
declare -A DUCKDB_CHECKSUMS=(
    [x64]=86d2bda909785550e8a14a57a8a4584827aff0e268d8f1a58c3fd48559f7020e
    [arm64]=3b85f3ea438f7dc3691d7b5e6e4222ffe9127fd17885f96ca72e0c99925c348e
    [source]=72f33ee57ca7595b23957671a2cc7f7fe2be0ecc2d68f63abedcfcaa3a5c1238
)
NODE_VERSION=22
JDBC_DRIVER=org.postgresql:postgresql:42.7.15
NODE_CLIENTS=(pg@8.23.1 pg-cursor@2.22.1)
MINIO_VERSION=2025.01.20.14.49.07
REST_SERVER_POM=tools/cloud/pom.xml
KAFKA_VERSION=4.1.2
KAFKA_POM=tools/kafka/pom.xml
DEBEZIUM_VERSION=3.7.1.Final
MYSQL_VERSION=8.4.2
OLD_MYSQL_VERSION=8.0.33
MARIADB_VERSION=10.11
TRINO_VERSION=476
TRINO_JAVA_VERSION=25
# Versions of clang-format disagree, so the one that the code is formatted with is asked for.
CLANG_VERSION=14
RELEASES_WITH_THAT_CLANG='bookworm|jammy|noble'

VENV=$CACHE/venv

need_compiler() {
    need_packages gcc:cc g++:c++ libc6-dev cmake:cmake ninja-build:ninja \
        libbrotli-dev libcurl4-openssl-dev libexpat1-dev libgmp-dev libidn-dev libjansson-dev \
        liblz4-dev libmariadb-dev libmpfr-dev libpcre2-dev libpg-query-dev libpq-dev \
        librdkafka-dev libroaring-dev libsimdjson-dev libsnappy-dev libssl-dev libxxhash-dev \
        libyaml-dev libzstd-dev tzdata zlib1g-dev
    need_duckdb
}

need_node() {
    command -v npm >/dev/null && return
    # Not from apt, whose npm brings hundreds of packages.
    need_conda node "nodejs=$NODE_VERSION"
    export PATH=$PATH:$CACHE/node/bin
}

# need_duckdb: exports WALBERG_DUCKDB, the folder of libduckdb.so and duckdb.h, unless it is set.
need_duckdb() {
    local machine=${DUCKDB_NPM_MACHINES[$(uname -m)]:-}
    [[ ! -v WALBERG_DUCKDB ]] || return 0
    if [[ -z $machine ]]; then
        say "DuckDB's makers have no build for $(uname -m). For queries, set WALBERG_DUCKDB"
        return
    fi
    if ! is_installed duckdb "$DUCKDB_NPM_VERSION"; then
        need_python
        need_node
        once duckdb "$DUCKDB_NPM_VERSION" install_duckdb "$machine"
    fi
    export WALBERG_DUCKDB=$CACHE/duckdb
}

install_duckdb() {
    local folder=$CACHE/duckdb
    local library=$folder/duckdb-node-bindings-linux-$1-$DUCKDB_NPM_VERSION.tgz
    local source=$folder/duckdb-$DUCKDB_VERSION.tar.gz
    say "Fetching DuckDB $DUCKDB_VERSION"
    rm -rf "$folder"
    mkdir "$folder"
    (cd "$folder" && npm pack --loglevel error "@duckdb/node-bindings-linux-$1@$DUCKDB_NPM_VERSION")
    printf '%s  %s\n' "${DUCKDB_CHECKSUMS[$1]}" "$library" | sha256sum --check --quiet
    # pip runs the archive's build script, so it is pip that checks the sum, before that.
    "$VENV/bin/pip" download --quiet --disable-pip-version-check --no-deps --no-binary duckdb \
        --dest "$folder" --requirement /dev/stdin \
        <<<"duckdb==$DUCKDB_VERSION --hash=sha256:${DUCKDB_CHECKSUMS[source]}"
    local extract=(tar --extract --directory "$folder" --no-same-owner --touch --transform 's|.*/||')
    "${extract[@]}" --file "$library" package/libduckdb.so package/LICENSE
    "${extract[@]}" --file "$source" "duckdb-$DUCKDB_VERSION/external/duckdb/src/include/duckdb.h"
    rm "$library" "$source"
}

need_unit_tests() {
    need_compiler
    need_packages libcmocka-dev
}

need_fuzzer() {
    need_unit_tests
    need_packages clang:clang
    local version
    version=$(clang -dumpversion)
    # Before Debian 12 and Ubuntu 24.04 the runtime came with the compiler.
    [[ -f $(clang --print-file-name="libclang_rt.fuzzer-$(uname -m).a") ]] ||
        need_packages "libclang-rt-${version%%.*}-dev"
}

need_packager() {
    need_compiler
    need_packages dpkg-dev:dpkg-shlibdeps file:file git:git
}

# need_clang_tool NAME: sets CLANG_TOOL to the command to run.
need_clang_tool() {
    CLANG_TOOL=$1-$CLANG_VERSION
    command -v "$CLANG_TOOL" >/dev/null && return
    grep -qE "^VERSION_CODENAME=($RELEASES_WITH_THAT_CLANG)$" /etc/os-release || CLANG_TOOL=$1
    need_packages "$CLANG_TOOL:$CLANG_TOOL"
}

# need_python NAME...: installs tools/requirements/NAME.txt, and puts the venv first on the PATH.
need_python() {
    local name file
    if [[ ! -x $VENV/bin/python || ! -x $VENV/bin/pip ]]; then
        need_packages python3:python3 ca-certificates
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
        locked pip create_venv
    fi
    [[ $PATH == "$VENV/bin:"* ]] || export PATH=$VENV/bin:$PATH
    for name in "$@"; do
        file=tools/requirements/$name.txt
        once "python-$name" "$(sha256sum <"$file")" locked pip install_requirements "$file"
    done
}

create_venv() {
    [[ -x $VENV/bin/python && -x $VENV/bin/pip ]] && return
    rm -rf "$VENV" "$CACHE"/installed/python-*
    if python3 -c 'import ensurepip' 2>/dev/null; then
        python3 -m venv "$VENV"
    else
        # python3-venv was only unpacked, where Python does not look for it. pip runs from its wheel.
        local wheels=("$UNPACKED"/usr/share/python-wheels/pip-*.whl /usr/share/python-wheels/pip-*.whl)
        [[ -f ${wheels[0]} ]] || wheels=("${wheels[@]:1}")
        python3 -m venv --without-pip "$VENV"
        "$VENV/bin/python" "${wheels[0]}/pip" install --quiet --no-index "${wheels[0]}"
    fi
}

install_requirements() {
    say "Installing the Python packages of $1"
    "$VENV/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$1"
}

# need_conda NAME SPEC...: installs conda-forge packages into $CACHE/NAME.
need_conda() {
    is_installed "$1" "${*:2}" && return
    need_python conda
    once "$1" "${*:2}" locked conda install_conda "$@"
}

install_conda() {
    say "Installing ${*:2} from conda-forge"
    rm -rf "${CACHE:?}/$1"
    python tools/conda_install.py --downloads "$CACHE/conda" "$CACHE/$1" "${@:2}"
}

# need_postgres MAJOR...: exports WALBERG_PG_<MAJOR>, the folder of that version's programs. A
# server package is never installed with apt, which would create and start a cluster.
need_postgres() {
    local major variable folder
    for major in "$@"; do
        variable=WALBERG_PG_$major
        folder=${!variable:-/usr/lib/postgresql/$major/bin}
        if [[ ! -x $folder/postgres ]]; then
            [[ -z ${!variable:-} ]] || die "$variable is $folder, which holds no postgres"
            need_conda "postgres-$major" "postgresql=${POSTGRES_VERSIONS[$major]}"
            folder=$CACHE/postgres-$major/bin
        fi
        export "$variable=$folder"
    done
}

need_java() {
    [[ $(java -version 2>&1) =~ version\ \"($SPARK_JAVA_VERSIONS)[.\"] ]] &&
        command -v mvn >/dev/null && return
    # Not from apt: its Java needs root to set up, and may be newer than Spark accepts.
    need_conda java openjdk=17 maven=3.9
    export JAVA_HOME=$CACHE/java/lib/jvm
    export PATH=$PATH:$JAVA_HOME/bin:$CACHE/java/opt/maven/bin
}

# maven_dependency GOAL [ARGUMENT...]: runs a goal of Maven's dependency plugin.
maven_dependency() {
    # conda-forge's Java has its own list of authorities, without those added to this machine's.
    local trusted=/etc/ssl/certs/java/cacerts options=${MAVEN_OPTS:-}
    [[ ! -r $trusted ]] || options="-Djavax.net.ssl.trustStore=$trusted $options"
    (cd "$CACHE" && MAVEN_OPTS="$QUICK_JVM $options" locked maven mvn --batch-mode --quiet \
        -Djansi.passthrough=true "-Dmaven.repo.local=$CACHE/maven" \
        "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:$1" "${@:2}")
}

# need_spark: exports WALBERG_SPARK_JARS, the folder of the jars that Spark needs for Iceberg.
need_spark() {
    need_jars spark-jars "${SPARK_JARS[@]}"
    export WALBERG_SPARK_JARS=$CACHE/spark-jars
}

# need_spark_kafka: exports WALBERG_SPARK_KAFKA_JARS, the folder of those that it needs for Kafka.
need_spark_kafka() {
    need_jars spark-kafka-jars "${SPARK_KAFKA_JARS[@]}"
    export WALBERG_SPARK_KAFKA_JARS=$CACHE/spark-kafka-jars
}

# need_jars NAME ARTIFACT...: copies them, without their dependencies, into $CACHE/NAME.
need_jars() {
    need_java
    once "$1" "${*:2}" install_jars "$@"
}

install_jars() {
    local jar
    say "Fetching $1"
    rm -rf "${CACHE:?}/$1"
    for jar in "${@:2}"; do
        maven_dependency copy "-Dartifact=$jar" "-DoutputDirectory=$CACHE/$1"
    done
}

# need_minio: exports WALBERG_MINIO, the server's program, and installs clients for S3.
need_minio() {
    need_python demo s3
    need_conda minio "minio-server=$MINIO_VERSION"
    export WALBERG_MINIO=$CACHE/minio/bin/minio
}

need_glue() {
    need_python s3 glue
}

# need_rest_server: exports WALBERG_REST_JARS, the folder of the jars that the server runs on.
need_rest_server() {
    need_java
    once rest-server "$ICEBERG_VERSION $(sha256sum <"$REST_SERVER_POM")" install_rest_server
    export WALBERG_REST_JARS=$CACHE/rest-server
}

install_rest_server() {
    say "Fetching Iceberg $ICEBERG_VERSION's REST server"
    rm -rf "$CACHE/rest-server"
    maven_dependency copy-dependencies --file "$PWD/$REST_SERVER_POM" \
        "-Diceberg.version=$ICEBERG_VERSION" "-DoutputDirectory=$CACHE/rest-server"
}

# need_kafka: exports WALBERG_KAFKA_JARS, the folder of the jars of the broker and of Connect.
need_kafka() {
    need_python demo kafka
    need_java
    once kafka "$KAFKA_VERSION $(sha256sum <"$KAFKA_POM")" install_kafka
    export WALBERG_KAFKA_JARS=$CACHE/kafka
}

install_kafka() {
    say "Fetching Kafka $KAFKA_VERSION"
    rm -rf "$CACHE/kafka"
    maven_dependency copy-dependencies --file "$PWD/$KAFKA_POM" \
        "-Dkafka.version=$KAFKA_VERSION" "-DoutputDirectory=$CACHE/kafka"
}

# need_debezium: exports WALBERG_DEBEZIUM, the folder of the connectors' folders.
need_debezium() {
    local database
    need_kafka
    for database in postgres mysql; do
        once "debezium-$database" "$DEBEZIUM_VERSION" install_debezium "$database"
    done
    export WALBERG_DEBEZIUM=$CACHE/debezium
}

install_debezium() {
    say "Fetching Debezium $DEBEZIUM_VERSION for $1"
    rm -rf "$CACHE/debezium/$1"
    maven_dependency copy-dependencies --file "$PWD/tools/kafka/connector.xml" "-Ddatabase=$1" \
        "-Ddebezium.version=$DEBEZIUM_VERSION" "-DoutputDirectory=$CACHE/debezium/$1"
}

# need_mysql: exports WALBERG_MYSQL, the server's program, and installs a client for it.
need_mysql() {
    need_conda mysql "mysql-server=$MYSQL_VERSION"
    export WALBERG_MYSQL=$CACHE/mysql/bin/mysqld
    need_data_template mysql "$MYSQL_VERSION" "$WALBERG_MYSQL"
}

# need_old_mysql: exports WALBERG_MYSQL_8_0.
need_old_mysql() {
    need_conda mysql-8.0 "mysql-server=$OLD_MYSQL_VERSION"
    export WALBERG_MYSQL_8_0=$CACHE/mysql-8.0/bin/mysqld
    need_data_template mysql-8.0 "$OLD_MYSQL_VERSION" "$WALBERG_MYSQL_8_0"
}

# need_mysql_clients: exports WALBERG_MYSQL_CLIENTS, the folder of mysql and mysqlbinlog.
need_mysql_clients() {
    need_conda mysql-clients "mysql-client=$MYSQL_VERSION"
    export WALBERG_MYSQL_CLIENTS=$CACHE/mysql-clients/bin
}

# need_mariadb: exports WALBERG_MARIADB, the server's program. Its package is only unpacked, as apt
# would remove a MySQL server to install it.
need_mariadb() {
    once mariadb "$MARIADB_VERSION" locked apt install_mariadb
    export WALBERG_MARIADB=$CACHE/mariadb/usr/sbin/mariadbd
    need_data_template mariadb "$MARIADB_VERSION" "$WALBERG_MARIADB"
}

install_mariadb() {
    say "Unpacking MariaDB into $CACHE/mariadb"
    rm -rf "$CACHE/mariadb" "$CACHE/installed/mariadb-template"
    unpack_into "$CACHE/mariadb" --reinstall mariadb-server-core mariadb-client-core
}

# need_pt_osc: exports WALBERG_PT_OSC, which runs pt-online-schema-change.
need_pt_osc() {
    export WALBERG_PT_OSC=$CACHE/percona/pt-online-schema-change
    once percona 1 locked apt install_pt_osc
}

install_pt_osc() {
    local usr=$CACHE/percona/usr modules
    say "Unpacking Percona Toolkit into $CACHE/percona"
    rm -rf "$CACHE/percona"
    unpack_into "$CACHE/percona" --reinstall percona-toolkit
    modules=$(perl -MConfig -e 'print $Config{vendorarch}')
    printf '#!/bin/bash\nexec perl -I %q -I %q %q "$@"\n' "$CACHE/percona$modules" \
        "$usr/share/perl5" "$usr/bin/pt-online-schema-change" >"$WALBERG_PT_OSC"
    chmod +x "$WALBERG_PT_OSC"
}

# need_data_template NAME VERSION PROGRAM: the data folder that each throwaway server copies.
need_data_template() {
    need_python mysql
    once "$1-template" "$2" python -m tools.mysql_server --make-template "$3"
}

# need_trino: exports WALBERG_TRINO, the server's folder, and WALBERG_TRINO_JAVA, which runs it.
need_trino() {
    need_python trino
    need_java
    need_conda trino-java "openjdk=$TRINO_JAVA_VERSION"
    once trino "$TRINO_VERSION" install_trino
    export WALBERG_TRINO=$CACHE/trino WALBERG_TRINO_JAVA=$CACHE/trino-java/lib/jvm/bin/java
}

install_trino() {
    local folder=$CACHE/trino
    say "Fetching Trino $TRINO_VERSION (820 MB)"
    rm -rf "$folder"
    maven_dependency copy "-Dartifact=io.trino:trino-server:$TRINO_VERSION:tar.gz" \
        "-DoutputDirectory=$folder"
    # The plugins share jars by hard links, so one cannot be unpacked alone.
    tar --extract --file "$folder"/*.tar.gz --directory "$folder" --strip-components 1 --no-same-owner
    find "$folder/plugin" -mindepth 1 -maxdepth 1 ! -name iceberg -exec rm -rf {} +
    rm -rf "$folder"/*.tar.gz "$CACHE/maven/io/trino/trino-server"
}

# need_query_clients: exports WALBERG_CLIENTS, the folder of the JDBC driver and of node_modules.
need_query_clients() {
    need_python clients
    need_java
    need_node
    once clients "$JDBC_DRIVER ${NODE_CLIENTS[*]}" install_query_clients
    export WALBERG_CLIENTS=$CACHE/clients
}

install_query_clients() {
    say "Fetching the JDBC driver and node-postgres"
    rm -rf "$CACHE/clients"
    maven_dependency copy "-Dartifact=$JDBC_DRIVER" "-DoutputDirectory=$CACHE/clients"
    npm install --prefix "$CACHE/clients" --loglevel error --no-package-lock --ignore-scripts \
        --no-audit --no-fund "${NODE_CLIENTS[@]}"
}

need_pytest() {
    need_python demo test
    need_postgres 14 15 18 OLD
    need_packages openssl:openssl
    need_spark
    need_minio
    need_glue
    need_rest_server
    need_query_clients
    need_debezium
    need_mysql
    need_mariadb
    # No reader may look for cloud credentials on the network.
    export AWS_EC2_METADATA_DISABLED=true
}
