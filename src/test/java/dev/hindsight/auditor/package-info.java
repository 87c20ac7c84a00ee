/**
 * A verifier written from {@code docs/format.md} alone, as an auditor would write one. It shows that the page is
 * enough, and that the product still writes what the page says. It holds whole tables in memory.
 */
package dev.hindsight.auditor;
