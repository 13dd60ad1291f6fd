/** A source and a sink for NATS JetStream. */
@NullMarked
package dev.onceward.nats;

import org.jspecify.annotations.NullMarked;
