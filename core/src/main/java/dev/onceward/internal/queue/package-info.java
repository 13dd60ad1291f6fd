/** The durable queue, above its stores. Not API: anything here may change in any release. */
@NullMarked
package dev.onceward.internal.queue;

import org.jspecify.annotations.NullMarked;
