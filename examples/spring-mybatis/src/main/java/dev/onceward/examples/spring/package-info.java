/** A Spring Boot application with MyBatis. Run it with {@code scripts/example spring-mybatis}. */
@NullMarked
package dev.onceward.examples.spring;

import org.jspecify.annotations.NullMarked;
