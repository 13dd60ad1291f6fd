/** Cuts a file into messages. Not API. */
@NullMarked
package dev.onceward.internal.file;

import org.jspecify.annotations.NullMarked;
