package dev.hindsight.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** Seeded damage to valid text. A parser must answer or refuse, and do nothing else. */
final class Fuzz {
    private static final int ROUNDS = 10_000;
    private static final List<String> PIECES = List.of(
            "0",
            "1",
            "9",
            "F",
            "x",
            "0x",
            ":",
            "-",
            "+",
            ".",
            ",",
            "/",
            " ",
            "T",
            "Z",
            "e",
            "(",
            ")",
            "[",
            "]",
            "\"",
            "'",
            "/*",
            "*/",
            "--",
            ";",
            "\n",
            "\0",
            "\uD800",
            "٣",
            "１",
            "İ",
            "\u00A0",
            "max",
            "99999999999999999999",
            " PM",
            "NULL",
            "{",
            "}");

    private Fuzz() {}

    /** Gives each accepted text and its value to {@code check}, and makes sure that both outcomes were met. */
    static <T> void parser(List<String> valid, Function<String, T> parser, BiConsumer<String, T> check) {
        int[] refused = {0};
        texts(valid, text -> {
            T value;
            try {
                value = parser.apply(text);
            } catch (IllegalArgumentException refusal) {
                // A subclass, such as NumberFormatException, is the JDK's own, and quotes the value.
                assertThat(refusal)
                        .as(text)
                        .isExactlyInstanceOf(IllegalArgumentException.class)
                        .message()
                        .isNotBlank();
                refused[0]++;
                return;
            }
            check.accept(text, value);
        });
        assertThat(refused[0]).isStrictlyBetween(0, ROUNDS);
    }

    static void texts(List<String> valid, Consumer<String> use) {
        Random random = new Random(20_260_302);
        for (int round = 0; round < ROUNDS; round++) {
            StringBuilder text = new StringBuilder(pick(valid, random));
            for (int edits = random.nextInt(4); edits > 0; edits--) {
                int at = random.nextInt(text.length() + 1);
                String other = pick(valid, random);
                switch (random.nextInt(5)) {
                    case 0 -> text.insert(at, pick(PIECES, random));
                    case 1 -> text.replace(at, at + 1, pick(PIECES, random));
                    case 2 -> text.replace(at, at + 1, String.valueOf(random.nextInt(10)));
                    case 3 -> text.delete(at, at + 1 + random.nextInt(6));
                    default -> text.replace(at, text.length(), other.substring(random.nextInt(other.length() + 1)));
                }
            }
            use.accept(text.toString());
        }
    }

    private static String pick(List<String> texts, Random random) {
        return texts.get(random.nextInt(texts.size()));
    }
}
