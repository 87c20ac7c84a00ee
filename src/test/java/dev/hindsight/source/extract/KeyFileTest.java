package dev.hindsight.source.extract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.Failure;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFileTest {
    private static final List<String> COMPOUND = List.of("Region", "CustomerID");

    @TempDir
    Path folder;

    /** In these keys the column CustomerID is a number, and any other is text. */
    private List<String> read(List<String> names, byte[] content) throws IOException {
        List<String> keys = new ArrayList<>();
        int number = names.indexOf("CustomerID");
        new KeyFile<>(Files.write(folder.resolve("keys.csv"), content), StandardCharsets.UTF_8, names, values -> {
                    if (values.size() != names.size()
                            || (number >= 0 && !values.get(number).matches("\\d+"))) {
                        throw Failure.badInput("No key.");
                    }
                    return String.join("/", values);
                })
                .forEach((key, line) -> keys.add(key));
        return keys;
    }

    private List<String> read(List<String> names, String text) throws IOException {
        return read(names, text.getBytes(StandardCharsets.UTF_8));
    }

    @Test
    void aCompoundKeyIsReadAsPeopleAndToolsSaveIt() throws IOException {
        for (String text : List.of(
                "EU,1\nUS,2",
                "\n\"EU\";\"1\";;\r\n;;;\r\nUS;2;;\r\n",
                "EU\t1\rUS\t2\r",
                "\uFEFFcustomer_id;note;REGION\r\n1;\"a;\nb\";EU\r\n\r\n2;;US\r\n",
                "sep=;\nRequests of May;\nRegion;Customer ID\nEU;1\n\uFEFFRegion;Customer ID\nUS;2\n",
                "CustomerID, Region\n1, EU\n2, \"US\"\n",
                "Region|CustomerID\n------|----------\nEU|1\nUS|2\n\n(2 rows affected)\n")) {
            assertThat(read(COMPOUND, text)).as(text).containsExactly("EU/1", "US/2");
        }
        assertThat(read(COMPOUND, "Å,1".getBytes(StandardCharsets.UTF_16))).containsExactly("Å/1");
    }

    @Test
    void tooManyKeysAreRefused() throws IOException {
        assertThat(read(List.of("CustomerID"), "1\n".repeat(50_000))).hasSize(50_000);
        assertThatThrownBy(() -> read(List.of("CustomerID"), "1\n".repeat(50_001)))
                .hasMessageContaining("has over 50,000 keys. Split it");
    }

    @Test
    void aKeyOfTextIsTakenAsItStands() throws IOException {
        assertThat(read(List.of("code"), "Smith, John\n\"a\"\"b\"\nx \n(3 items)\nat:2026-01-01T10:00\n"))
                .containsExactly("Smith, John", "a\"b", "x ", "(3 items)", "at:2026-01-01T10:00");
    }

    @Test
    void whatIsAmbiguousOrMalformedIsRefusedWithItsLine() {
        Map.of(
                        "EU,1\nUS\n",
                        "line 2: it has 1 field, not 2",
                        "EU,1\n,2\n",
                        "line 2: it has no value for Region",
                        "EU,1,Ann\n",
                        "line 1: it has 3 fields, not 2",
                        "Region,Id\nEU,1\n",
                        "line 1: No key. With no header",
                        "EU,1\nRegion,CustomerID\nUS,2\n",
                        "line 1: this may be a key",
                        "Region,CustomerID,region\nEU,1,US\n,2",
                        "line 3: it has 2 fields, not 3",
                        "Region,CustomerID,CustomerID\nEU,1,2\n",
                        "line 1: the header has a column of the key twice",
                        "EU,1\n\n\"US,2\n",
                        "line 3: a field starts with a quote",
                        "Region,CustomerID\n\n",
                        "holds no key")
                .forEach((text, message) ->
                        assertThatThrownBy(() -> read(COMPOUND, text)).hasMessageContainingAll("keys.csv", message));
        assertThatThrownBy(() -> read(List.of("a", "b"), "x;y,z\n")).hasMessageContaining("more than one way");
        assertThatThrownBy(() -> read(COMPOUND, "EU,1\nÅ,2".getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessageContaining("line 2: the text is in another encoding");
    }
}
