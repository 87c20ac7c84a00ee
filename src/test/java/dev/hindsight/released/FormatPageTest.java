package dev.hindsight.released;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.auditor.ArchiveRows;
import dev.hindsight.auditor.Encoding;
import dev.hindsight.auditor.KeyMaps;
import dev.hindsight.auditor.Row;
import dev.hindsight.auditor.SealedTable;
import dev.hindsight.auditor.Tables;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds {@code docs/format.md} to the auditor, which the fixtures hold to the product. */
class FormatPageTest {
    private static final HexFormat HEX = HexFormat.of();

    private final String page;

    FormatPageTest() throws IOException {
        page = Files.readString(Path.of("docs/format.md"));
    }

    @Test
    void eachExampleValueHasTheBytesShown() {
        List<MatchResult> examples = find("(?m)^\\| `(\\w+)` (\\S+) \\| `([0-9a-f ]+)` \\|$", section("Values"));
        assertThat(examples).hasSize(13).allSatisfy(example -> assertThat(
                        HEX.formatHex(Encoding.encode(value(example.group(1), example.group(2)))))
                .isEqualTo(example.group(3).replace(" ", "")));
    }

    @Test
    void theColumnsAreListedInTheOrderOfHashing() {
        assertThat(find("`(_\\w+)`(?=.* \\| `..` \\|)", section("Rows")))
                .extracting(column -> column.group(1))
                .isEqualTo(ArchiveRows.OWN_COLUMNS);
        assertThat(SealedTable.values()).allSatisfy(table -> assertThat(section("Records"))
                .contains("| `" + table.tableName() + "` | `" + String.join("`, `", table.columns()) + "` |"));
        assertThat(find("`(\\w+)`(?=[^|]* \\| `..` \\|)", section("Key maps")))
                .extracting(column -> column.group(1))
                .isEqualTo(KeyMaps.COLUMNS);
    }

    @Test
    void theWorkedExampleIsWhatTheReleaseStored(@TempDir Path folder) throws Exception {
        Tables tables = new PostgresFixture(folder).tables()::get;
        Row row = tables.rows("archive_dbo_customer").stream()
                .filter(each -> each.number("_row") == 9)
                .findFirst()
                .orElseThrow();
        Row seal = tables.rows("hindsight_seals", 1, "seal_number").get(3);
        String example = section("A worked example");
        List<byte[]> listings = find("(?s)```\n(.*?)```", example).stream()
                .map(listing -> bytes(listing.group(1)))
                .toList();

        byte[] rowDigest = Encoding.sha256(List.of(listings.get(0)));
        assertThat(rowDigest).isEqualTo(Encoding.hash(new ArchiveRows(tables, 1).values(row)));
        assertThat(Encoding.sha256(List.of(rowDigest))).isEqualTo(seal.bytes("digest"));
        assertThat(Encoding.sha256(List.of(listings.get(1)))).isEqualTo(seal.bytes("chain"));
        assertThat(example).contains(HEX.formatHex(rowDigest), HEX.formatHex(seal.bytes("chain")));
    }

    /** Two spaces end a line's bytes. */
    private static byte[] bytes(String listing) {
        return HEX.parseHex(listing.lines()
                .map(line -> line.split(" {2}")[0].replace(" ", ""))
                .collect(Collectors.joining()));
    }

    private static Object value(String type, String text) {
        return switch (type) {
            case "bit" -> text.equals("1");
            case "int", "decimal" -> new BigDecimal(text);
            case "real" -> Float.valueOf(text);
            case "date" -> LocalDate.parse(text);
            case "time" -> LocalTime.parse(text);
            case "datetime2" -> LocalDateTime.parse(text);
            case "datetimeoffset" -> OffsetDateTime.parse(text);
            case "uniqueidentifier" -> UUID.fromString(text);
            case "varbinary" -> HEX.parseHex(text.substring(2));
            default -> text;
        };
    }

    private String section(String heading) {
        return find("(?s)\n## " + heading + "\n(.*?)\n## ", page).get(0).group(1);
    }

    private static List<MatchResult> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().toList();
    }
}
