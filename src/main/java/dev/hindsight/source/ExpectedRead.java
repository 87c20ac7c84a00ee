package dev.hindsight.source;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableShape;

/** A coming {@link Feed#read} of an instance's changes, from above {@code after} to the feed's end. */
public record ExpectedRead(CaptureInstance instance, TableShape shape, Lsn after) {}
