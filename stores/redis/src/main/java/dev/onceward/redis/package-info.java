/** Onceward on Redis and Valkey: standalone, behind Sentinel, or as a cluster. */
@NullMarked
package dev.onceward.redis;

import org.jspecify.annotations.NullMarked;
