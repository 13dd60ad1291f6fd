/** The guards' statements on users' tables. Not API. */
@NullMarked
package dev.onceward.jdbc.internal.guard;

import org.jspecify.annotations.NullMarked;
