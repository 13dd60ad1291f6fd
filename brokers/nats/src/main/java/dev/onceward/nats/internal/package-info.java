/** What the NATS client must be able to reach, and users must not. It may change in any release. */
@NullMarked
package dev.onceward.nats.internal;

import org.jspecify.annotations.NullMarked;
