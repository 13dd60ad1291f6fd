package dev.onceward;

/**
 * Measures and traces the inboxes, outboxes and processors whose builders it is given to. The
 * module {@code onceward-micrometer} makes one.
 *
 * <p>A monitor that fails changes no outcome. Do not implement this interface: builders refuse any
 * monitor that Onceward did not make.
 */
public interface Monitor {}
