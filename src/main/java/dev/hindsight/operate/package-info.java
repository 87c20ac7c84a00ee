/** Running unattended: the record of runs, status, after_load, following and metrics. */
@NullMarked
package dev.hindsight.operate;

import org.jspecify.annotations.NullMarked;
