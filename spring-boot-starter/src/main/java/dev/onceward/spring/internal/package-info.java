/** The auto-configuration. Not API. */
@NullMarked
package dev.onceward.spring.internal;

import org.jspecify.annotations.NullMarked;
