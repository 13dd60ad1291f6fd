/** A source and a sink for Pulsar. */
@NullMarked
package dev.onceward.pulsar;

import org.jspecify.annotations.NullMarked;
