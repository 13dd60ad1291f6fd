/** The hot window. Not API. */
@NullMarked
package dev.onceward.internal.hot;

import org.jspecify.annotations.NullMarked;
