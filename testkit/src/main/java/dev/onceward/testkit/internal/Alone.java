package dev.onceward.testkit.internal;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A test that stops, freezes or crowds its server, so no other that takes {@link Turns} runs
 * meanwhile. Where a store has one writer, as SQLite has, a crowd can keep another test's renewal
 * waiting until its lease is over.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(Turns.class)
public @interface Alone {}
