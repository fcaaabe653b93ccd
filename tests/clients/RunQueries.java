import java.nio.charset.StandardCharsets;
import java.sql.*;
import java.util.Base64;

/**
 * Arguments: a JDBC URL and ADMIN's password. Runs the queries on its input, which zeros separate. For each it prints
 * "result" with the JDBC types, then a "row" line for each row with cells in base64 and "-" for NULL; or "failure".
 */
public class RunQueries {
    static String encode(String text) {
        return text == null ? "-" : Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }

    static String run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement(); ResultSet rows = statement.executeQuery(sql)) {
            ResultSetMetaData columns = rows.getMetaData();
            StringBuilder text = new StringBuilder("result");
            for (int i = 1; i <= columns.getColumnCount(); i++)
                text.append('|').append(columns.getColumnType(i));
            while (rows.next()) {
                text.append("\nrow");
                for (int i = 1; i <= columns.getColumnCount(); i++) {
                    Object value = rows.getObject(i);
                    text.append('|').append(encode(value == null ? null : value.toString()));
                }
            }
            return text.toString();
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (Connection connection = DriverManager.getConnection(arguments[0], "ADMIN", arguments[1])) {
            for (String sql : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\0")) {
                try {
                    System.out.println(run(connection, sql));
                } catch (SQLException error) {
                    System.out.println("failure|" + encode(error.getMessage()));
                }
            }
        }
    }
}
