package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.output.Text;
import java.util.Locale;
import java.util.stream.Collectors;

/** Names and numbers as the pages spell them. */
final class Words {
    private Words() {}

    static String name(ArchivedTable table) {
        return Text.neutralised(table.name().toString());
    }

    static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String count(long number, String noun) {
        return number == 0 ? "No " + noun + "s" : Text.count(number, noun);
    }

    static String capitalised(String word) {
        return word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1);
    }

    /** Text that keeps its lines and indentation, but no other control character. */
    static String lines(String text) {
        return text.replace("\t", "    ").lines().map(Text::neutralised).collect(Collectors.joining("\n"));
    }
}
