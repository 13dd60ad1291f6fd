/** The tests that every store passes. */
@NullMarked
package dev.onceward.storecontract;

import org.jspecify.annotations.NullMarked;
