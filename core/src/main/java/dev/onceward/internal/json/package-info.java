/** Reads JSON as a stream, never as a tree. Not API. */
@NullMarked
package dev.onceward.internal.json;

import org.jspecify.annotations.NullMarked;
