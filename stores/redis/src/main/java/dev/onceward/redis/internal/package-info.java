/** Not API. */
@NullMarked
package dev.onceward.redis.internal;

import org.jspecify.annotations.NullMarked;
