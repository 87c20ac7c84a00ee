package dev.hindsight.web;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchivedTable;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Moment;
import dev.hindsight.audit.Notice;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Config;
import dev.hindsight.report.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One request: what it asks, the archive that is open for it, and the notices that its answers have given so far. */
record Visit(Config config, Archive archive, Address address, List<Notice> notices) {
    Audit audit() {
        return new Audit(archive, notices::add);
    }

    boolean noticed(Notice.Kind kind) {
        return notices.stream().anyMatch(notice -> notice.kind() == kind);
    }

    boolean asks(String parameter) {
        return !address.get(parameter).isBlank();
    }

    ArchivedTable table() {
        return archive.table(parsed("table", TableName::parse));
    }

    Moment moment(String parameter) {
        return parsed(parameter, Moment::parse);
    }

    /** The key's first values. A form sends its empty fields too. */
    List<String> leadingKey() {
        List<String> values = new ArrayList<>(address.all("key"));
        while (!values.isEmpty() && values.get(values.size() - 1).isEmpty()) {
            values.remove(values.size() - 1);
        }
        return values;
    }

    <T> T parsed(String parameter, Function<String, T> parser) {
        try {
            return parser.apply(address.get(parameter).strip());
        } catch (IllegalArgumentException e) {
            throw Failure.badInput("Check “" + parameter + "”: " + e.getMessage() + ".");
        }
    }
}
