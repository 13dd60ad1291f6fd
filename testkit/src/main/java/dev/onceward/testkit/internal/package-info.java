/** Threads and processes for the contracts. Not for users: it may change in any release. */
@NullMarked
package dev.onceward.testkit.internal;

import org.jspecify.annotations.NullMarked;
