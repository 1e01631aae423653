import java.math.BigDecimal;
import java.sql.*;
import java.time.LocalDate;
import java.util.*;

/** Prints what the driver says of each database that is named, as "URL, tab, topic, tab, text". */
public class JdbcTour {
    interface Step {
        void run() throws SQLException;
    }

    private final String url;
    private final Connection connection;
    private String topic;

    JdbcTour(String url, Connection connection) {
        this.url = url;
        this.connection = connection;
    }

    public static void main(String[] urls) throws SQLException {
        for (String url : urls) {
            try (Connection connection = DriverManager.getConnection(url)) {
                new JdbcTour(url, connection).run();
            }
        }
    }

    void run() throws SQLException {
        DatabaseMetaData meta = connection.getMetaData();
        String[] kinds = {"TABLE", "VIEW"};
        step("server", () -> say(meta.getDatabaseMajorVersion(), connection.getSchema(),
                connection.getCatalog(), meta.getMaxColumnNameLength(),
                meta.getMaxColumnsInIndex(), connection.isValid(0)));
        step("isolation", () -> say(connection.getTransactionIsolation(),
                meta.getDefaultTransactionIsolation()));
        step("getSQLKeywords", () -> say(meta.getSQLKeywords()));
        step("getSchemas", () -> print(meta.getSchemas(null, "%l%")));
        step("getCatalogs", () -> print(meta.getCatalogs()));
        for (String schema : List.of("public", "sales")) {
            step("getTables", () -> print(meta.getTables(null, schema, "%", kinds)));
            step("getColumns", () -> print(meta.getColumns(null, schema, "%", "%")));
        }
        step("getPrimaryKeys", () -> print(meta.getPrimaryKeys(null, "sales", "lines")));
        step("getBestRowIdentifier",
                () -> print(meta.getBestRowIdentifier(null, "sales", "lines", 0, true)));
        step("getIndexInfo", () -> print(meta.getIndexInfo(null, "sales", "lines", false, true),
                "CARDINALITY", "PAGES"));
        step("none", () -> {
            print(meta.getImportedKeys(null, "sales", "lines"));
            print(meta.getExportedKeys(null, "public", "orders"));
            print(meta.getProcedures(null, "public", "%"));
            print(meta.getFunctions(null, "public", "%"));
            print(meta.getUDTs(null, "sales", "%", new int[] {Types.DISTINCT}));
        });
        step("getTypeInfo", () -> print(meta.getTypeInfo()));
        step("ResultSetMetaData", this::describeResult);
        step("prepared", this::prepareAndFetch);
    }

    void step(String name, Step step) {
        topic = name;
        try {
            step.run();
        } catch (SQLException error) {
            say("FAILED", error.getSQLState(), error.getMessage());
        }
    }

    void say(Object... values) {
        System.out.println(url + "\t" + topic + "\t" + Arrays.deepToString(values).replace('\n', ' '));
    }

    void print(ResultSet rows, String... leftOut) throws SQLException {
        ResultSetMetaData shape = rows.getMetaData();
        say(shape.getColumnCount(), "columns");
        while (rows.next()) {
            List<Object> values = new ArrayList<>();
            for (int column = 1; column <= shape.getColumnCount(); column++) {
                Object value = rows.getObject(column);
                if (!List.of(leftOut).contains(shape.getColumnLabel(column).toUpperCase()))
                    values.add(value instanceof Array array ? array.getArray() : value);
            }
            say(values.toArray());
        }
    }

    void describeResult() throws SQLException {
        String sql = "select o.*, k.*, id + 1 as next from orders o, kinds k";
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            ResultSetMetaData shape = statement.getMetaData();
            for (int at = 1; at <= shape.getColumnCount(); at++)
                say(shape.getColumnLabel(at), shape.getTableName(at), shape.getColumnType(at),
                        shape.getColumnTypeName(at), shape.getColumnClassName(at),
                        shape.getPrecision(at), shape.getScale(at), shape.isNullable(at),
                        shape.isAutoIncrement(at));
        }
    }

    /** After five runs the driver names the statement and asks for binary formats. */
    void prepareAndFetch() throws SQLException {
        String sql = "select * from orders where id > ? and total >= ? and status <> ? and day > ? "
                + "and placed > ? and customer <> all(?) order by id limit ?";
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setBigDecimal(2, new BigDecimal("2.50"));
            statement.setString(3, "new");
            statement.setObject(4, LocalDate.of(2026, 1, 2));
            statement.setTimestamp(5, new Timestamp(0));
            statement.setArray(6, connection.createArrayOf("int4", new Integer[] {3}));
            statement.setInt(7, 2);
            for (int run = 0; run < 10; run++) {
                statement.setLong(1, run);
                print(statement.executeQuery());
            }
            connection.setAutoCommit(false);
            connection.setReadOnly(true);
            statement.setInt(7, 1000);
            statement.setFetchSize(7);
            print(statement.executeQuery());
            connection.commit();
        }
    }
}
