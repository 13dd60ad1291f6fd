package dev.onceward.jdbc;

import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs each test of a subclass with the queue in each database, and in memory. */
@ParameterizedClass(name = "{0}, {1}")
@CsvSource({"SQLITE,SQL", "H2,SQL", "POSTGRESQL,SQL", "MYSQL,SQL", "MARIADB,SQL", "H2,MEMORY"})
abstract class ProcessorContract extends ProcessorFixture {}
