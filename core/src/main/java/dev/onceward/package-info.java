/**
 * Makes each message take effect once. Start at {@link dev.onceward.Inbox} if you have a consumer
 * loop of your own, and at {@link dev.onceward.Processor} if you want ours.
 */
@NullMarked
package dev.onceward;

import org.jspecify.annotations.NullMarked;
