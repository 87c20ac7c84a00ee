/** The scalar SQL of mappings, as a tree that holds only what every engine can compute. */
@NullMarked
package dev.hindsight.expression;

import org.jspecify.annotations.NullMarked;
