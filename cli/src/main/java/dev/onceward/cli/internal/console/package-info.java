/** The web console. Its templates are in src/main/jte. Not API. */
@NullMarked
package dev.onceward.cli.internal.console;

import org.jspecify.annotations.NullMarked;
