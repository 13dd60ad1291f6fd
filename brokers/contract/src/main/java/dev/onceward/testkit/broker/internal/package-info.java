/** The broker contract's consumers. Not for users: it may change in any release. */
@NullMarked
package dev.onceward.testkit.broker.internal;

import org.jspecify.annotations.NullMarked;
