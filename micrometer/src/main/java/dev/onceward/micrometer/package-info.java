/**
 * Metrics and traces through Micrometer. Start at {@link
 * dev.onceward.micrometer.MicrometerMonitor}.
 */
@NullMarked
package dev.onceward.micrometer;

import org.jspecify.annotations.NullMarked;
