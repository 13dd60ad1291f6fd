/** What the commands and the console share. Not API. */
@NullMarked
package dev.onceward.cli.internal;

import org.jspecify.annotations.NullMarked;
