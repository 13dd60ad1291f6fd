/** What operators read from a store, and do to it. Not API. */
@NullMarked
package dev.onceward.internal.ops;

import org.jspecify.annotations.NullMarked;
