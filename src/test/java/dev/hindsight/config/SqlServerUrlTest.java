package dev.hindsight.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.Failure;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlServerUrlTest {
    private static final String SERVER = "jdbc:sqlserver://db";

    private static SqlServerUrl url(String text) {
        return new SqlServerUrl("source.url", text, List.of("given beside"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            ;password=hunter2                | hunter2
            ; PassWord = hunter 2            | hunter 2
            ;password={a;b=c}                | a;b=c
            ;password= {a}}b}                | a}b
            ;password=x=y                    | x=y
            ;pwd=hunter2                     | hunter2
            ;trustStorePassword=hunter2      | hunter2
            ;AADSecurePrincipalSecret={h;2}  | h;2
            ;accessToken=hunter2             | hunter2
            """)
    void findsASecretToCutItOutOfTheUrlAndOfMessages(String property, String secret) {
        String text = SERVER + ";user=sa" + property + ";databaseName=Shop";

        assertThat(SqlServerUrl.properties(text))
                .filteredOn(UrlProperty::isSecret)
                .singleElement()
                .satisfies(found -> {
                    assertThat(found.value()).isEqualTo(secret);
                    assertThat(found.toString()).doesNotContain(secret);
                    assertThat(text.substring(0, found.start()) + text.substring(found.end()))
                            .isEqualTo(SERVER + ";user=sa;databaseName=Shop");
                });
        assertThat(url(text).words(new SQLException("sa sent " + secret + " or given beside ClientConnectionId:1")))
                .isEqualTo("sa sent *** or ***.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ";user=sa,password=hunter2",
                ";user=sa password=hunter2",
                ";user={sa;password=hunter2;}",
                ";user={sa},password=hunter2",
                ";user={sa}password=hunter2",
                ";user=sa password={hunter2}"
            })
    void hidesASecretThatATypingErrorLeftInAnotherValue(String properties) {
        assertThat(url(SERVER + properties).words(new SQLException("No login hunter2")))
                .isEqualTo("No login ***.");
    }

    @Test
    void hidesAllOfABracedSecretAfterATypingError() {
        assertThat(url(SERVER + ";user=sa password={hun;ter2}").words(new SQLException("No login hun;ter2")))
                .isEqualTo("No login ***.");
    }

    @Test
    void anEmptyPasswordHidesNothing() {
        assertThat(url(SERVER + ";password=").words(new SQLException("No login")))
                .isEqualTo("No login.");
    }

    @Test
    void theLastOfTwoValuesCountsAndNoneInsideBraces() {
        String text = SERVER + ";encrypt=false; ENCRYPT = strict ;applicationName={x;encrypt=no}";

        assertThat(SqlServerUrl.property(text, "encrypt")).contains("strict");
        assertThat(SqlServerUrl.property(text, "user")).isEmpty();
    }

    @Test
    void findsPropertiesBeforeVariablesAreFilledIn() {
        assertThat(SqlServerUrl.property("jdbc:sqlserver://${HOST}:${PORT};password=${SHOP}", "password"))
                .contains("${SHOP}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"db", "db.example.com:1433", "db\\shop"})
    void putsDefaultsBeforeItsOwnProperties(String server) {
        SqlServerUrl url = url(" JDBC:SqlServer://" + server + ";encrypt=false ");

        assertThat(url.withDefaults(";encrypt=true"))
                .isEqualTo("jdbc:sqlserver://" + server + ";encrypt=true;encrypt=false");
        assertThat(url).hasToString("SQL Server at " + server);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sa:hunter2@db", "db/Shop?password=hunter2", "db,1433;password=hunter2", "db:hunter2"})
    void refusesWhatTheDriverCannotReadWithoutRepeatingIt(String rest) {
        assertThatThrownBy(() -> url("jdbc:sqlserver://" + rest))
                .isInstanceOf(Failure.class)
                .hasMessageStartingWith("source.url cannot be read")
                .hasMessageNotContaining("hunter2");
    }
}
