package dev.hindsight.standin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.standin.Faults.Fault;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The stand-in, asked through the real driver in SQL that the product does not send. */
class StandInTest {
    private static final String TABLE = "dbo.note";
    private static final String CHANGES = "cdc.dbo_note_CT";

    private final StandIn server = StandIn.start();
    private Connection connection;

    @BeforeEach
    void createTable() throws SQLException {
        server.createTable(TABLE, "id int primary key, title varchar(20), body nvarchar(max), old text");
        server.enable(TABLE);
        connection = server.connect();
    }

    @AfterEach
    void stop() throws SQLException {
        connection.close();
        server.close();
    }

    @Test
    void writesChangeRowsAsTheCaptureJobDoes() throws SQLException {
        server.commit(tx -> tx.insert(TABLE, 1, "a", "long", "older").update(TABLE, 1, "title", "b"));
        server.commit(tx -> tx.update(TABLE, 1, "id", 2));

        assertThat(query("SELECT __$operation, __$update_mask, __$command_id, id, title, body, old FROM " + CHANGES))
                .containsExactly(
                        "2 0F 1 1 a long older",
                        "3 02 2 1 a null null",
                        "4 02 2 1 b long older",
                        "1 0F 1 1 b long null",
                        "2 0F 2 2 b long older");
    }

    @Test
    void evaluatesJoinsGroupsAndParameters() throws SQLException {
        insert(1, 2, 3);
        insert(4);
        String sql =
                """
        SELECT TOP (?) COUNT_BIG(*), MAX(c.[id]), CAST(m.tran_end_time AS varchar(30))
        FROM [cdc].[dbo_note_CT] AS c WITH (NOLOCK)
        JOIN cdc.lsn_time_mapping m ON m.start_lsn = c.[__$start_lsn]
        WHERE c.title = ? AND m.start_lsn <= sys.fn_cdc_get_max_lsn()
        GROUP BY m.tran_end_time ORDER BY 1 DESC""";
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            // The driver sends the first, second and third execution through different procedures.
            for (int execution = 0; execution < 3; execution++) {
                statement.setInt(1, 1);
                statement.setString(2, "it's");
                assertThat(lines(statement.executeQuery())).containsExactly("3 3 2026-03-02 08:00:02.000");
            }
        }
    }

    @Test
    void readsARangeBackwards() throws SQLException {
        String first = insert(1);
        String second = insert(2);
        insert(3);

        assertThat(query("SELECT id FROM %s WHERE __$start_lsn BETWEEN %s AND %s ORDER BY __$start_lsn DESC"
                        .formatted(CHANGES, first, second)))
                .containsExactly("2", "1");
    }

    @Test
    void refusesWhatTheServerWould() {
        String purged = insert(1);
        server.cleanup(insert(2));

        assertFails("SELECT nothing FROM dbo.note", 207);
        assertFails("SELECT id FROM dbo.Note", 208);
        assertFails("SELECT id FROM dbo.note LIMIT 1", 102);
        assertFails("DELETE FROM dbo.note", 229);
        assertFails(
                "SELECT * FROM cdc.fn_cdc_get_all_changes_dbo_note(%s, %s, N'all')".formatted(purged, server.maxLsn()),
                313);
        assertThatThrownBy(() -> DriverManager.getConnection(server.url(), StandIn.USER, "wrong"))
                .hasMessageContaining("Login failed");
    }

    @Test
    void showsACommitInCdcOnlyOnceCaptureReachesIt() throws SQLException {
        server.pauseCapture();
        insert(1);
        insert(2);
        server.capture(1);

        assertThat(query("SELECT id FROM dbo.note")).containsExactly("1", "2");
        assertThat(query("SELECT id FROM " + CHANGES)).containsExactly("1");
    }

    @Test
    void losesRowsSilentlyToACleanupDuringTheRead() throws SQLException {
        for (int id = 1; id <= 9; id++) {
            insert(id);
        }
        Fault cleanup = server.faults().afterRows(1, CHANGES).run(() -> server.cleanup(server.maxLsn()));

        assertThat(query("SELECT id FROM " + CHANGES)).contains("1", "9").doesNotContain("5");
        assertThat(cleanup.fired()).isOne();
    }

    @Test
    void failsAndCutsWhereItIsTold() {
        insert(1, 2, 3);
        Fault deadlock = server.faults().atStatement(1).fail(1205);
        Fault cut = server.faults().afterRows(2, TABLE).cutConnection();

        assertFails("SELECT id FROM dbo.note", 1205);
        assertThatThrownBy(() -> query("SELECT id FROM dbo.note"))
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).startsWith("08"));
        assertThat(List.of(deadlock.fired(), cut.fired())).containsOnly(1);
    }

    @Test
    void changesGeneratedRows() throws SQLException {
        server.generateRows(TABLE, 1000, id -> new Object[] {id, "n" + id, null, null});
        server.commit(tx -> tx.delete(TABLE, 2).update(TABLE, 3, "title", "new"));
        server.addColumn(TABLE, "stars int default 5");

        assertThat(query("SELECT TOP 2 title FROM dbo.note")).containsExactly("n1", "new");
        assertThat(query("SELECT COUNT(*), SUM(stars) FROM dbo.note")).containsExactly("999 4995");
    }

    @Test
    void replaysAReadWithoutEvaluatingItAgain() throws SQLException {
        insert(1);
        server.replay();
        assertThat(query("SELECT id FROM " + CHANGES)).containsExactly("1");
        insert(2);

        assertThat(query("SELECT id FROM " + CHANGES)).containsExactly("1");
        assertThat(query("SELECT id + 0 FROM " + CHANGES)).containsExactly("1", "2");
    }

    @Test
    void usesLsnsAgainAfterARestore() throws SQLException {
        StandIn.Backup backup = server.backup();
        String abandoned = insert(1);
        server.restore(backup);

        assertThat(insert(2)).isEqualTo(abandoned);
        assertThat(query("SELECT id FROM " + CHANGES)).containsExactly("2");
    }

    private String insert(int... ids) {
        return server.commit(tx -> {
            for (int id : ids) {
                tx.insert(TABLE, id, "it's", null, null);
            }
        });
    }

    private void assertFails(String sql, int number) {
        assertThatThrownBy(() -> query(sql))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        e -> assertThat(e.getErrorCode()).as(e.getMessage()).isEqualTo(number));
    }

    private List<String> query(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return lines(statement.executeQuery(sql));
        }
    }

    private static List<String> lines(ResultSet rows) throws SQLException {
        List<String> lines = new ArrayList<>();
        while (rows.next()) {
            StringJoiner line = new StringJoiner(" ");
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                line.add(rows.getString(i));
            }
            lines.add(line.toString());
        }
        return lines;
    }
}
