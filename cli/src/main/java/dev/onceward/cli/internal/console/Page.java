package dev.onceward.cli.internal.console;

import java.util.Map;

/** A template, and the values of its parameters. */
record Page(String template, Map<String, Object> values) implements Changes.Result {}
