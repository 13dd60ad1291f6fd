package dev.onceward.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/** Compiles the Java blocks of a page of the manual. */
public final class Snippets {
  private static final Pattern BLOCK = Pattern.compile("(?sm)^```java\n(.*?)^```");
  private static final String FRAME =
      """
      import dev.onceward.*;
      import dev.onceward.jdbc.*;
      import java.sql.Connection;
      import java.time.*;
      import java.util.*;
      %s
      abstract class Snippet {
        javax.sql.DataSource dataSource;
        JdbcInbox inbox;
        DurableQueue queue;
        JdbcOutbox outbox;
        abstract void credit(Connection db, Envelope message);
        void run() throws Exception {
      %s
        }
      }
      """;

  private Snippets() {}

  /** Asserts that the page has Java blocks, and that together they compile as a method's body. */
  public static void assertCompile(String page, Path scratch) throws IOException {
    String text = Files.readString(Path.of(System.getProperty("onceward.root"), "docs", page));
    Map<Boolean, String> lines =
        BLOCK
            .matcher(text)
            .results()
            .flatMap(block -> block.group(1).lines())
            .collect(
                Collectors.partitioningBy(
                    line -> line.startsWith("import "), Collectors.joining("\n")));
    assertThat(lines.get(false)).as("the Java in %s", page).isNotBlank();
    Path source =
        Files.writeString(
            scratch.resolve("Snippet.java"), FRAME.formatted(lines.get(true), lines.get(false)));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, "-proc:none", source.toString());
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }
}
