/** Checkpoint mode, between a source with offsets and a store. Not API. */
@NullMarked
package dev.onceward.internal.offset;

import org.jspecify.annotations.NullMarked;
