package dev.onceward.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.internal.Sha256;
import dev.onceward.internal.Text;
import dev.onceward.internal.broker.Failures;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import java.io.IOException;
import java.util.List;

/** Subjects, and the streams that hold them. */
final class Streams {
  private static final int MAX_SUBJECT_BYTES = 1000;
  private static final int MAX_NAME = 100;

  private Streams() {}

  static String requireSubject(String subject, boolean wildcards) {
    List<String> tokens = List.of(Text.requireWellFormed(subject, "The subject").split("\\.", -1));
    String fault = null;
    if (subject.getBytes(UTF_8).length > MAX_SUBJECT_BYTES) {
      fault = "is longer than " + MAX_SUBJECT_BYTES + " bytes";
    } else if (tokens.contains("")) {
      fault = "has an empty part";
    } else if (subject.chars().anyMatch(c -> c == ' ' || Character.isISOControl(c))) {
      fault = "holds a space or a control character";
    } else if (!wildcards && (tokens.contains("*") || tokens.contains(">"))) {
      fault = "has a wildcard, so nothing can be sent to it";
    } else if (tokens.subList(0, tokens.size() - 1).contains(">")) {
      fault = "has a > before its end";
    }
    if (fault != null) {
      throw new IllegalArgumentException(
          "The subject \"" + Text.printable(subject, 100) + "\" " + fault + ".");
    }
    return subject;
  }

  /** Returns the name of the stream that holds {@code subject}. */
  static String find(JetStreamManagement streams, String broker, String subject, boolean creates)
      throws IOException, JetStreamApiException {
    List<String> names = streams.getStreamNames(subject);
    if (names.isEmpty() && creates) {
      try {
        streams.addStream(
            StreamConfiguration.builder()
                .name(nameFor(subject))
                .subjects(subject)
                .storageType(StorageType.File)
                .build());
        return nameFor(subject);
      } catch (JetStreamApiException e) {
        names = streams.getStreamNames(subject); // Another process may have been faster.
        if (names.isEmpty()) {
          throw e;
        }
      }
    }
    if (names.isEmpty()) {
      throw new Failures.Missing(broker, "stream for the subject", subject);
    }
    if (names.size() > 1) {
      throw new IllegalArgumentException(
          "The subject \"%s\" spans the streams %s. A source reads one."
              .formatted(Text.printable(subject, 100), Text.printable(names.toString(), 300)));
    }
    return names.get(0);
  }

  /** A stream's name is a folder's on the server. The digest keeps "a.b" and "a_b" apart. */
  private static String nameFor(String subject) {
    String name = subject.replaceAll("[^\\w-]", "_");
    return name.equals(subject) && name.length() <= MAX_NAME
        ? name
        : name.substring(0, Math.min(name.length(), MAX_NAME))
            + "-"
            + Sha256.hex(subject.getBytes(UTF_8)).substring(0, 8);
  }
}
