package dev.hindsight.web;

import java.util.Map;

/** One kind of view. */
interface Page {
    /** A template's name, and the record whose components it shows. */
    record Body(String template, Object model) {
        /** For a form that has not been filled in yet. */
        static final Body EMPTY = new Body("empty", Map.of());
    }

    /** What stands above the answer, even if there is none. */
    Frame frame(Visit visit);

    Body body(Visit visit);
}
