package dev.hindsight.web;

import dev.hindsight.audit.Answer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One kind of view. */
interface Page {
    /**
     * A template's name, and the record whose components it shows.
     *
     * @param heading if the answer has turned out to need another than the frame's
     */
    record Body(String template, Object model, @Nullable String heading) {
        Body(String template, Object model) {
            this(template, model, null);
        }

        /** For a form that has not been filled in yet. */
        static final Body EMPTY = new Body("empty", Map.of());
    }

    /** What stands above the answer, even if there is none. */
    Frame frame(Visit visit);

    Body body(Visit visit);

    /** A view of an answer that can be downloaded whole. */
    interface Question extends Page {
        Answer<?> answer(Visit visit);
    }
}
