package dev.hindsight.output;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object to a line. */
final class JsonLinesPrinter extends RowPrinter {
    private final JsonGenerator json;
    private final List<SerializedString> names;

    JsonLinesPrinter(OutputStream out, List<String> columns) throws IOException {
        json = Json.generator(out);
        names = columns.stream().map(SerializedString::new).toList();
    }

    @Override
    protected void write(@Nullable Object[] row) throws IOException {
        json.writeStartObject();
        for (int i = 0; i < row.length; i++) {
            json.writeFieldName(names.get(i));
            Json.write(json, row[i]);
        }
        json.writeEndObject();
        json.writeRaw('\n');
    }

    @Override
    protected void finish() throws IOException {
        json.flush();
    }
}
