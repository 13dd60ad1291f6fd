/** Not API: anything here may change in any release. */
@NullMarked
package dev.onceward.jdbc.internal;

import org.jspecify.annotations.NullMarked;
