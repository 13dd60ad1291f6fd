/** The contracts of lease stores and locks. Later releases may add tests to them. */
@NullMarked
package dev.onceward.testkit.store;

import org.jspecify.annotations.NullMarked;
