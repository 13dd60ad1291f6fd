/** The command line. Its flags and output are promised; its classes are not. */
@NullMarked
package dev.onceward.cli;

import org.jspecify.annotations.NullMarked;
