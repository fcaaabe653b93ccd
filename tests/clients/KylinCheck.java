import java.math.BigDecimal;
import java.sql.*;

/** Prints what Kylin's JDBC driver makes of a server, for test_kylin_clients.py. Takes the URL and the password. */
public class KylinCheck {
    static void print(String label, ResultSet rows, String... columns) throws SQLException {
        while (rows.next()) {
            StringBuilder line = new StringBuilder(label);
            for (String column : columns)
                line.append('|').append(rows.getObject(column));
            System.out.println(line);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Class.forName("org.apache.kylin.jdbc.Driver");
        try (Connection link = DriverManager.getConnection(arguments[0], "ADMIN", arguments[1])) {
            print("table", link.getMetaData().getTables(null, null, null, null), "TABLE_SCHEM", "TABLE_NAME");
            print("column", link.getMetaData().getColumns(null, null, "SALES", null), "COLUMN_NAME", "DATA_TYPE");

            Statement statement = link.createStatement();
            print("value", statement.executeQuery("SELECT * FROM \"defaultCatalog\".\"DEFAULT\".every_type ORDER BY i"),
                  "B", "T", "S", "I", "L", "N", "R", "F", "C", "V", "D", "H", "TS");
            statement.executeUpdate("INSERT INTO shop VALUES (3, 'Lima')");
            statement.setMaxRows(1);
            print("most", statement.executeQuery("SELECT city FROM shop ORDER BY id DESC"), "CITY");

            PreparedStatement prepared = link.prepareStatement(
                "SELECT price FROM sales JOIN shop ON id = shop_id WHERE city = ? AND sold_on < ? AND price > ? AND id = ?");
            prepared.setString(1, "\u4e0a\u6d77");
            prepared.setDate(2, Date.valueOf("2020-02-01"));
            prepared.setBigDecimal(3, new BigDecimal("2.49"));
            prepared.setLong(4, 2);
            print("parameters", prepared.executeQuery(), "PRICE");

            try {
                statement.executeQuery("SELECT nothing FROM shop");
            } catch (SQLException error) {
                System.out.println("error|" + (error + " " + error.getCause()).contains("42S22"));
            }
        }
    }
}
