/** A source and a sink for Kafka. */
@NullMarked
package dev.onceward.kafka;

import org.jspecify.annotations.NullMarked;
