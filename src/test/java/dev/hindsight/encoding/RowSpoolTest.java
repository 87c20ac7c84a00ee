package dev.hindsight.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RowSpoolTest {
    /** Some rows are longer than the spool's buffer, and decimals have every length. */
    @Test
    void givesBackWhatWasAdded() {
        Random random = new Random(1);
        List<Object[]> rows = new ArrayList<>();
        for (long id = 0; id < 3000; id++) {
            BigInteger digits = new BigInteger(random.nextInt(120), random);
            String text = "x".repeat(random.nextInt(id % 100 == 0 ? 200_000 : 90)) + (id % 3 == 0 ? "é\uD800" : "");
            rows.add(new Object[] {id, new BigDecimal(random.nextBoolean() ? digits : digits.negate(), 3), text});
        }
        try (RowSpool spool = new RowSpool(List.of(SqlType.BIGINT, SqlType.parse("decimal(38,3)"), SqlType.TEXT))) {
            rows.forEach(spool::add);

            assertThat(spool).containsExactlyElementsOf(rows);
            assertThat(spool.iterator(1))
                    .toIterable()
                    .containsExactlyElementsOf(
                            rows.stream().map(row -> new Object[] {row[0]}).toList());
        }
    }
}
