/** Answers to an auditor's questions, from the archive alone. {@link dev.hindsight.audit.Audit} is the way in. */
@NullMarked
package dev.hindsight.audit;

import org.jspecify.annotations.NullMarked;
