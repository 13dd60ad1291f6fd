/** A source and a sink for RabbitMQ. */
@NullMarked
package dev.onceward.rabbitmq;

import org.jspecify.annotations.NullMarked;
