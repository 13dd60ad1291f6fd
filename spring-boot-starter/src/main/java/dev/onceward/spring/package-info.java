/** Onceward for Spring Boot: {@link dev.onceward.spring.Idempotent}, and the beans behind it. */
@NullMarked
package dev.onceward.spring;

import org.jspecify.annotations.NullMarked;
