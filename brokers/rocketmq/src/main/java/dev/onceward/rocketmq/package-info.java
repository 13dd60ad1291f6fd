/** A source and a sink for RocketMQ. */
@NullMarked
package dev.onceward.rocketmq;

import org.jspecify.annotations.NullMarked;
