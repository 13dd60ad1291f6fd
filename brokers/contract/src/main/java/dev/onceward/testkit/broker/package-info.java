/** The contract of sources and sinks. Later releases may add tests to it. */
@NullMarked
package dev.onceward.testkit.broker;

import org.jspecify.annotations.NullMarked;
