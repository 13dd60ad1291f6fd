/** Six cases, each whole in one file. Run one with {@code scripts/example NAME}. */
@NullMarked
package dev.onceward.examples;

import org.jspecify.annotations.NullMarked;
