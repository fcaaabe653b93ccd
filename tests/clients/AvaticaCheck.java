import java.math.BigDecimal;
import java.sql.*;
import java.util.Arrays;
import java.util.Properties;

/** Arguments: a JDBC URL, ADMIN's password and a project. Prints what the driver sees, for the test to compare. */
public class AvaticaCheck {
    static void print(String tag, ResultSet rows, int... columns) throws SQLException {
        if (columns.length == 0)
            columns = java.util.stream.IntStream.rangeClosed(1, rows.getMetaData().getColumnCount()).toArray();
        while (rows.next()) {
            StringBuilder line = new StringBuilder(tag);
            for (int column : columns) {
                Object value = rows.getObject(column);
                line.append('|').append(value instanceof byte[] ? Arrays.toString((byte[]) value) : value);
            }
            System.out.println(line);
        }
        rows.close();
    }

    static void values(Connection connection) throws SQLException {
        PreparedStatement insert = connection.prepareStatement("INSERT INTO every_type VALUES (?" + ", ?".repeat(13) + ")");
        Object[] values = {true, (byte) -128, (short) 300, 70000, Long.MAX_VALUE,
            new BigDecimal("12345678901234567890.0123456789"), 0.5f, 2.25, "ab", "中😀\"", new byte[] {0, -1},
            Date.valueOf("1969-01-02"), Time.valueOf("03:04:05"), Timestamp.valueOf("1969-01-02 03:04:05.12")};
        for (int i = 0; i < values.length; i++)
            insert.setObject(i + 1, values[i]);
        insert.addBatch();
        for (int i = 0; i < values.length; i++)
            insert.setNull(i + 1, insert.getParameterMetaData().getParameterType(i + 1));
        insert.addBatch();
        System.out.println("batch|" + Arrays.toString(insert.executeBatch()));
        print("value", connection.createStatement().executeQuery("SELECT * FROM every_type ORDER BY i"));
        PreparedStatement select = connection.prepareStatement("SELECT i FROM every_type WHERE l = ? AND n = ?");
        select.setLong(1, Long.MAX_VALUE);
        select.setBigDecimal(2, (BigDecimal) values[5]);
        print("parameters", select.executeQuery());
    }

    static void metadata(DatabaseMetaData metadata) throws SQLException {
        print("catalog", metadata.getCatalogs());
        print("schema", metadata.getSchemas(null, "DEF%"), 1);
        print("kind", metadata.getTableTypes());
        print("table", metadata.getTables(null, null, "%", new String[] {"TABLE"}), 2, 3, 4);
        print("column", metadata.getColumns(null, "DEFAULT", "EVERY\\_TYPE", "N"), 4, 5, 6, 7, 9, 11, 17, 18);
        ResultSet types = metadata.getTypeInfo();
        types.next();
        System.out.println("type|" + types.getString("TYPE_NAME") + "|" + metadata.getSQLKeywords().isEmpty());
    }

    static void writes(Connection connection) throws SQLException {
        Statement statement = connection.createStatement();
        statement.addBatch("INSERT INTO counter VALUES (1, 0), (2, 0)");
        statement.addBatch("DELETE FROM counter WHERE id = 2");
        System.out.println("commands|" + Arrays.toString(statement.executeBatch()));
        PreparedStatement update = connection.prepareStatement("UPDATE counter SET n = n + 1 WHERE id = ?");
        update.setInt(1, 1);
        System.out.println("repeat|" + update.executeUpdate() + "|" + update.executeUpdate());
        connection.setAutoCommit(false);
        statement.executeUpdate("DELETE FROM counter");
        connection.rollback();
        update.addBatch();
        update.setInt(1, 9);
        update.addBatch();
        System.out.println("updates|" + Arrays.toString(update.executeBatch()));
        connection.commit();
        statement.executeUpdate("DELETE FROM counter");
    }

    static void reads(Statement statement) throws SQLException {
        long count = 0, sum = 0;
        for (ResultSet rows = statement.executeQuery("SELECT n, REPEAT('x', 200) FROM numbers"); rows.next(); count++)
            sum += rows.getLong(1) + rows.getString(2).length();
        System.out.println("frames|" + count + "|" + sum);
        statement.setMaxRows(1);
        print("most", statement.executeQuery("SELECT n FROM numbers ORDER BY n"));
        try {
            statement.executeQuery("SELECT nothing FROM numbers");
        } catch (SQLException error) {
            System.out.println("error|" + error.getSQLState() + "|" + error.getMessage().contains("NOTHING"));
        }
    }

    public static void main(String[] arguments) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("project", arguments[2]);
        String basic = ";authentication=BASIC;avatica_user=ADMIN;avatica_password=" + arguments[1];
        try (Connection connection = DriverManager.getConnection(arguments[0] + basic, properties)) {
            values(connection);
            metadata(connection.getMetaData());
        }
        properties.setProperty("user", "ADMIN");
        properties.setProperty("password", arguments[1]);
        try (Connection connection = DriverManager.getConnection(arguments[0], properties)) {
            reads(connection.createStatement());
            writes(connection);
        }
    }
}
