package dev.onceward.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onceward.Envelope;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.Optional;

/** Shows a body without changing it. */
final class Bodies {
  private Bodies() {}

  /** Returns the body as text, or nothing if it is not UTF-8. */
  static Optional<String> text(Envelope message) {
    try {
      return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(message.body())).toString());
    } catch (CharacterCodingException e) {
      return Optional.empty();
    }
  }

  static String base64(Envelope message) {
    return Base64.getEncoder().encodeToString(message.body());
  }
}
