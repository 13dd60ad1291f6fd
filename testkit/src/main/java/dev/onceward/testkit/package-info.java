/** A crash test for message handlers. Start at {@link dev.onceward.testkit.CrashTest}. */
@NullMarked
package dev.onceward.testkit;

import org.jspecify.annotations.NullMarked;
