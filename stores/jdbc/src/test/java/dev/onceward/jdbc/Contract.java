package dev.onceward.jdbc;

import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test of a subclass on every target. */
@ParameterizedClass(name = "{0}")
@EnumSource(Target.class)
abstract class Contract extends InboxFixture {}
