/** The tests that every broker module passes. */
@NullMarked
package dev.onceward.contract;

import org.jspecify.annotations.NullMarked;
