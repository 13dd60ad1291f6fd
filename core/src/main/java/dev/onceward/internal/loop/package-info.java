/** The processor's loop. Not API: anything here may change in any release. */
@NullMarked
package dev.onceward.internal.loop;

import org.jspecify.annotations.NullMarked;
