/** What the broker modules share. Not API. */
@NullMarked
package dev.onceward.internal.broker;

import org.jspecify.annotations.NullMarked;
