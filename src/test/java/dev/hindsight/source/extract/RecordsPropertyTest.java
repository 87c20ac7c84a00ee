package dev.hindsight.source.extract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.csv.CSVException;

/** The two ways to split a file agree, on its records, on their lines and on where it is malformed. */
class RecordsPropertyTest {
    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of(
                        ",",
                        ",",
                        ",",
                        ";",
                        "\n",
                        "\n",
                        "\r\n",
                        "\r",
                        "\"",
                        "\"\"",
                        ",\"a,\r\nb\"",
                        "\n\"NULL\"",
                        "NULL",
                        "a",
                        "b",
                        "12345678",
                        " ",
                        "\t",
                        "é",
                        "😀",
                        "\0",
                        "\uFFFD",
                        "\u2003",
                        "\u00A0",
                        "\n1,one",
                        "\n1,own")
                .list()
                .ofMaxSize(25)
                .map(pieces -> String.join("", pieces));
    }

    @Property(seed = "6", tries = 20_000)
    void bothGiveTheSameRecords(
            @ForAll("texts") String text,
            @ForAll boolean sqlcmd,
            @ForAll boolean emptyIsNull,
            @ForAll @IntRange(max = 2) int linesAbove,
            @ForAll @IntRange(min = 1, max = 100) int bufferBytes)
            throws IOException {
        Header header = new Header(UTF_8, ",", List.of(), linesAbove, sqlcmd);
        String nullText = emptyIsNull ? "" : "NULL";
        byte[] bytes = text.getBytes(UTF_8);

        assertThat(all(new SplitRecords(new ByteArrayInputStream(bytes), header, nullText, bufferBytes)))
                .isEqualTo(all(new ParsedRecords(new ByteArrayInputStream(bytes), header, nullText)));
    }

    @Property(seed = "6", tries = 500)
    void neitherTakesBytesThatAreNotUtf8(
            @ForAll("texts") String text, @ForAll @IntRange(min = 128, max = 255) int unit) {
        Header header = new Header(UTF_8, ",", List.of(), 0, true);
        byte[] bytes = ("?" + text).getBytes(UTF_8);
        bytes[0] = (byte) unit;

        assertThatThrownBy(() -> all(new SplitRecords(new ByteArrayInputStream(bytes), header, "NULL", 16)))
                .isInstanceOf(CharacterCodingException.class);
        assertThatThrownBy(() -> all(new ParsedRecords(new ByteArrayInputStream(bytes), header, "NULL")))
                .isInstanceOf(CharacterCodingException.class);
    }

    private static List<Object> all(Records records) throws IOException {
        List<Object> found = new ArrayList<>();
        try (records) {
            for (String[] fields = records.next(); fields != null; fields = records.next()) {
                found.add(records.line());
                found.add(new ArrayList<>(Arrays.asList(fields)));
                // Callers change a record in place.
                Arrays.fill(fields, "changed");
            }
        } catch (CSVException e) {
            found.add("malformed at " + records.line());
        }
        return found;
    }
}
