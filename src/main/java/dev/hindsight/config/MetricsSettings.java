package dev.hindsight.config;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The {@code metrics} section. Each outlet is null unless it is wanted.
 *
 * @param job the Pushgateway's job, and the {@code pipeline} label that tells installations apart
 * @param port of the loopback endpoint under {@code --follow}
 */
public record MetricsSettings(@Nullable Path textfile, @Nullable URI pushgateway, String job, @Nullable Integer port) {
    /** The Pushgateway's address may hold a password. */
    @Override
    public String toString() {
        return "metrics";
    }
}
