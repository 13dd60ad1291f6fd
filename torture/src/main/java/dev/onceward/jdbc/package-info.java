@NullMarked
package dev.onceward.jdbc;

import org.jspecify.annotations.NullMarked;
