/** The settings of hindsight.yaml and the mappings, read and validated. */
@NullMarked
package dev.hindsight.config;

import org.jspecify.annotations.NullMarked;
