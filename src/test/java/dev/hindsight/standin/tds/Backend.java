package dev.hindsight.standin.tds;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What stands behind the protocol. It refuses a login or a batch with a {@code ServerError}. */
public interface Backend {
    Conversation login(String user, String password, String database);

    interface Conversation extends AutoCloseable {
        void execute(String batch, Map<String, @Nullable Object> variables, Reply reply) throws IOException;

        @Override
        void close();
    }
}
