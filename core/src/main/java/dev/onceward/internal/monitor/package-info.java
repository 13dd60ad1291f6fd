/** The hooks behind {@link dev.onceward.Monitor}. Not part of the API. */
@NullMarked
package dev.onceward.internal.monitor;

import org.jspecify.annotations.NullMarked;
