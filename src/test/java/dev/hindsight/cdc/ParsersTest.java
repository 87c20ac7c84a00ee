package dev.hindsight.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParsersTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            datetime          | 2026-03-02 08:00:00.0066667   | 2026-03-02T08:00:00.007
            datetime          | 2.3.2026 1:02:03 PM           | 2026-03-02T13:02:03
            datetime2(7)      | 1582-10-10 12:00:00.1234567   | 1582-10-10T12:00:00.1234567
            datetimeoffset(0) | 2026-03-02 08:00:00 -00:30    | 2026-03-02T08:00:00-00:30
            date              | 2026-03-02 00:00:00.000       | 2026-03-02
            time(0)           | 12:05 AM                      | 00:05:00
            decimal(6,2)      | -.5                           | -0.50
            money             | 1234,5                        | 1234.5000
            int               | 7.00                          | 7
            bit               | TRUE                          | true
            varbinary(4)      | 00ff                          | 0x00FF
            """)
    void readsAValueAsToolsWriteIt(String type, String text, String value) {
        assertThat(ValueText.format(ValueText.parse(text, SqlType.parse(type)))).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            date         | 01/02/2026              | either way round
            datetime     | 2026-03-02 08:00        | lost its seconds
            datetime     | 05:00.0                 | only minutes and seconds
            datetime     | 2026-03-02T08:00:00Z    | no time zone
            datetime2(2) | 2026-03-02 08:00:00.123 | more digits
            date         | 2026-02-29              | no such day
            int          | 1.234                   | thousands or decimals
            money        | 1,234                   | thousands or decimals
            bigint       | 1.23457E+17             | digits may be lost
            tinyint      | 256                     | does not fit
            decimal(4,2) | 1.005                   | does not fit
            float        | NaN                     | not a number
            """)
    void refusesAValueThatIsAmbiguousOrWouldBeRounded(String type, String text, String cause) {
        assertThatThrownBy(() -> ValueText.parse(text, SqlType.parse(type)))
                .hasMessageContaining(cause)
                .hasMessageNotContaining(text);
    }

    @ParameterizedTest
    @CsvSource({
        "TFEND/CS/0x4B000000980001/TS/2026-03-02T09:00:00/, 0x0000004B000000980001",
        "TFSTART/CS/0x10/CE/0x20/TS/2026-03-02T09:00:00/, 0x00000000000000000010",
        "ILEND/IR/0x30/0x40/TS/2026-03-02T09:00:00/, 0x00000000000000000030",
        "ILUPDATE/CS/0x35/IR/0x30/0x40/, 0x00000000000000000035"
    })
    void findsWhereSsisLeftOff(String state, String lsn) {
        assertThat(SsisState.lastProcessed(state)).hasToString(lsn);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            textBlock =
                    """
            ALTER TABLE t ADD a decimal(10,2) DEFAULT 1, [b]]c] int, CONSTRAINT k UNIQUE (a) | [a, b]c] | []
            ALTER TABLE t ADD a int REFERENCES u ON DELETE SET NULL, b int UPDATE t SET a=1, c=2 | [a, b] | []
            alter table dbo.t drop constraint k, column if exists a, "b"                     | []       | [a, b]
            ALTER TABLE t DROP k                                                             | []       | []
            ALTER TABLE t /* DROP COLUMN a /* */ */ ADD b char(9) DEFAULT 'DROP COLUMN c'    | [b]      | []
            ALTER TABLE u DROP COLUMN a ALTER TABLE t DROP COLUMN b                          | []       | [b]
            ALTER TABLE t ALTER COLUMN a DROP MASKED                                         | []       | []
            """)
    void findsTheColumnsThatDdlAddsAndDrops(String command, String added, String dropped) {
        ColumnDdl ddl = ColumnDdl.parse(command, new TableName("dbo", "t"));

        assertThat(ddl.added()).hasToString(added);
        assertThat(ddl.dropped()).hasToString(dropped);
    }

    @Test
    void countsAMasksBitsFromItsLastByte() {
        assertThat(UpdateMask.ofOrdinals(List.of(3, 10), 12)).hasToString("0x0204");
    }
}
