package dev.hindsight.web;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** The Mustache templates and the two static files. No template turns escaping off. */
final class Templates {
    private static final String FOLDER = "dev/hindsight/web";

    private final MustacheFactory factory = new DefaultMustacheFactory(FOLDER);

    /** Names are looked up in the last scope first. */
    String render(String name, Object... scopes) {
        return factory.compile(name + ".html")
                .execute(new StringWriter(), new ArrayList<>(List.of(scopes)))
                .toString();
    }

    static String file(String path) {
        try {
            return IOUtils.resourceToString(FOLDER + path, StandardCharsets.UTF_8, Templates.class.getClassLoader());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
