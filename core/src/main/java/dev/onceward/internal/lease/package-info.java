/** The leased protocol. Not API. */
@NullMarked
package dev.onceward.internal.lease;

import org.jspecify.annotations.NullMarked;
