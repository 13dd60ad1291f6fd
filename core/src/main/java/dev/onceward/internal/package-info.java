/** Shared between Onceward's modules. Not API: anything here may change in any release. */
@NullMarked
package dev.onceward.internal;

import org.jspecify.annotations.NullMarked;
