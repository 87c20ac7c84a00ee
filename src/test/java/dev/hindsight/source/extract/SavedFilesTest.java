package dev.hindsight.source.extract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.hindsight.report.Failure;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One change file, as tools save it and as it comes to harm. */
class SavedFilesTest extends InExports {
    private static final String ROWS = "@1,@1,2,1,Köln\n@2,@1,3,1,Köln\n@2,@1,4,1,NULL\n";
    private static final String PLAIN = HEADER + ROWS;
    private static final List<String> READ = List.of("1 2 1 <Köln>", "2 3 1 <Köln>", "2 4 1 -");
    private static final String DASHES = "------------,---------,------------,--,----\n";

    @BeforeEach
    void writeCommits() {
        write("lsn_time_mapping.csv", MAPPING);
    }

    static Stream<Arguments> saved() {
        return Stream.of(
                arguments("SSMS", "\uFEFF" + PLAIN.replace("\n", "\r\n")),
                arguments(
                        "SSMS to text",
                        PLAIN.replace(',', '\t')
                                + "\n(3 rows affected)\n\n\nCompletion time: 2026-03-02T08:00:00.1234567+01:00\n"),
                arguments(
                        "sqlcmd",
                        ("Changed database context to 'Shop'.\n" + HEADER + DASHES + ROWS).replace(',', '|')
                                + "\n(3 Zeilen betroffen)\n"),
                arguments("bcp", withLsns(PLAIN).replace("0x", "").replace(",", "~|~")),
                arguments(
                        "PowerShell",
                        "#TYPE System.Data.DataRow\n"
                                + PLAIN.replaceAll("[^,\n]+", "\"$0\"").replace("\"NULL\"", "NULL")),
                arguments("Excel", "sep=;\n" + PLAIN.replace(',', ';').replace("\n", ";;\n") + ";;;;;;\n"),
                arguments("colon LSNs", PLAIN.replaceAll("@(\\d)", "00000000:00000000:000$1")),
                arguments("two results", HEADER + "@1,@1,2,1,Köln\n\uFEFF" + HEADER + "@2,@1,3,1,Köln\n@2,@1,4,1,NULL"),
                arguments("any order", HEADER + "@2,@1,4,1,NULL\n@1,@1,2,1,Köln\n@2,@1,3,1,Köln\n"),
                arguments("no seqval", "id,__$OPERATION,name,__$Start_Lsn\n1,3,Köln,@2\n1,4,NULL,@2\n1,2,Köln,@1\n"),
                arguments("later rows wait", PLAIN + "@4,@1,2,9,later\n"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("saved")
    void readsTheSameChanges(String tool, String text) {
        write(CHANGES, text);

        assertThat(changes()).isEqualTo(READ);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
    void followsAByteOrderMark(String charset) {
        write(CHANGES, withLsns("\uFEFF" + PLAIN).getBytes(Charset.forName(charset)));

        assertThat(changes()).isEqualTo(READ);
    }

    @Test
    void guessesNoEncoding() {
        write(CHANGES, withLsns(PLAIN).getBytes(StandardCharsets.ISO_8859_1));
        assertRefused(CHANGES + ", line 2", "source.encoding");

        encoding = Charset.forName("windows-1252");
        assertThat(changes()).isEqualTo(READ);
    }

    @Test
    void tellsNullFromText() {
        write(
                CHANGES,
                HEADER + "@1,@1,2,null,null\n@1,@2,2,,\n@1,@3,2,NULL,\"NULL\"\n@1,nUlL,2, 4 ,\" a,\"\"b\"\"\r\n \"\n");

        assertThat(changes()).containsExactly("1 2 4 < a,\"b\"\r\n >", "1 2 - <null>", "1 2 - <>", "1 2 - <NULL>");
    }

    @Test
    void takesAnotherNullText() {
        nullText = "";
        write(CHANGES, HEADER + "@1,@1,2,1,\n@1,@2,2,2,NULL\n@1,@3,2,3,\"\"\n@1,@4,2,4,\0\n");

        assertThat(changes()).containsExactly("1 2 1 -", "1 2 2 <NULL>", "1 2 3 <>", "1 2 4 <>");
    }

    @Test
    void ordersByCommandIdBeforeSeqval() {
        write(CHANGES, "__$start_lsn,__$seqval,__$operation,id,__$command_id\n@1,@1,2,1,2\n@1,@2,1,1,1\n");

        assertThat(changes()).containsExactly("1 1 1", "1 2 1");
    }

    @Test
    void keepsSqlcmdsQuotesAndWarnsOfItsCut() {
        write(CHANGES, HEADER + DASHES + "@1,@1,2,1,\"a\" b\n@1,@2,2,2," + "x".repeat(256));

        assertThat(changes()).startsWith("1 2 1 <\"a\" b>");
        assertThat(notes.lines).singleElement().asString().contains("name", "256", "sqlcmd");
    }

    static Stream<Arguments> harmed() {
        return Stream.of(
                arguments(PLAIN + "@3,@1,2,2\n", "line 5: the row has 4 fields"),
                arguments(HEADER + "@1,@1,2,1,\"a\nb\"\n@3,@1,2,2,Smith, J\n", "line 4: the row has 6 fields"),
                arguments(PLAIN + "@3,@1,2,2,\"cut", "line 5: a field starts with a quote"),
                arguments(PLAIN + "@3,@1,3,1,a\n", "line 5: the update at LSN @3 is half a pair"),
                arguments(PLAIN + "@3,@1,4,1,a\n", "all update old"),
                arguments(PLAIN + "@3,@1,5,1,a\n", "net-changes"),
                arguments(PLAIN + "@1,@1,2,1,Köln\n", "stands on line 2 too"),
                arguments(PLAIN + "2.7E+19,@1,2,1,a\n", "line 5, column __$start_lsn: not an LSN"),
                arguments(PLAIN + "System.Byte[],@1,2,1,a\n", "CONVERT"),
                arguments(PLAIN + "@3,@1,2,one,a\n", "line 5, column id"),
                arguments(PLAIN + "(4 rows affected)\n", "counts 4 rows, but 3"),
                arguments(
                        "__$start_lsn  ,__$seqval  ,__$operation,id  ,name\n--------------,-----------,------------,----,----\n",
                        "-W"),
                arguments("__$start_lsn   __$operation id\n-------------- ------------ --\n", "-W"),
                arguments(ROWS, "no header"),
                arguments("", "is empty"),
                arguments("__$start_lsn,id\n", "no column __$operation"),
                arguments("__$start_lsn,__$operation,id,ID\n", "two columns"),
                arguments(HEADER.strip() + ",__$utf16_fields\n@1,@1,2,1,a,9\n", "no hex text"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("harmed")
    void refusesWithThePlaceAndTheCause(String text, String message) {
        write(CHANGES, text);

        assertRefused(CHANGES, withLsns(message));
    }

    @Test
    void refusesAChangeWithNoCommitTime() {
        write("lsn_time_mapping.csv", MAPPING.replace("@2,", "@4,"));
        write(CHANGES, PLAIN);

        assertRefused("line 3", withLsns("@2 has no commit time"));
    }

    @Test
    void readsUpToItsLimitsAndRefusesPastThem() {
        String longest = "x".repeat(CsvParser.MOST_CHARACTERS - 100);
        write(CHANGES, HEADER + "@1,@1,2,1," + longest);
        assertThat(changes().get(0).length()).isEqualTo(longest.length() + "1 2 1 <>".length());

        write(CHANGES, HEADER + "@1,@1,2,1,\"" + longest + "x".repeat(200_000));
        assertRefused("line 2", "limit", "quote");

        write(CHANGES, HEADER + ",".repeat(3_000_000));
        assertRefused("line 2", "limit");

        write(
                CHANGES,
                HEADER.strip()
                        + IntStream.range(5, Header.MOST_COLUMNS)
                                .mapToObj(i -> ",c" + i)
                                .collect(Collectors.joining()));
        assertThat(changes()).isEmpty();

        write(
                CHANGES,
                HEADER.strip()
                        + IntStream.rangeClosed(5, Header.MOST_COLUMNS)
                                .mapToObj(i -> ",c" + i)
                                .collect(Collectors.joining()));
        assertRefused("more than 4096 columns");
    }

    @Test
    void readsOrRefusesWhateverDamageIsDone() {
        Random random = new Random(6);
        int refused = 0;
        for (int round = 0; round < 400; round++) {
            StringBuilder text = new StringBuilder(withLsns(PLAIN));
            for (int edit = 0; edit < 2; edit++) {
                int at = random.nextInt(text.length());
                text.replace(
                        at,
                        at + random.nextInt(3),
                        String.valueOf(",;\"\n\r\t -0(\0\uFEFF".charAt(random.nextInt(12))));
            }
            write(CHANGES, text.toString());
            try {
                assertThat(changes().size()).isLessThanOrEqualTo(READ.size());
            } catch (Failure failure) {
                assertThat(failure.getMessage()).contains(CHANGES);
                refused++;
            }
        }
        assertThat(refused).isStrictlyBetween(0, 400);
    }
}
