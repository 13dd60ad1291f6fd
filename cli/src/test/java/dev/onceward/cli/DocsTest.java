package dev.onceward.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocsTest {
  @ParameterizedTest
  @ValueSource(strings = {"kafka.md", "rabbitmq.md", "rocketmq.md", "pulsar.md", "nats.md"})
  void samplesCompile(String page, @TempDir Path scratch) throws IOException {
    Snippets.assertCompile(page, scratch);
  }
}
