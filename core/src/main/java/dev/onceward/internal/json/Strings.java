package dev.onceward.internal.json;

import java.io.Writer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.core.JsonParser;

/** Reads string values in pieces. The parser's getString() takes six times a long string's size. */
final class Strings {
  private static final int PIECE = 16 << 10;

  private Strings() {}

  /** Passes the current string to {@code sink}, in pieces that it must not keep. */
  static void stream(JsonParser parser, Consumer<CharSequence> sink) {
    parser.readString(
        new Writer() {
          @Override
          public void write(char[] chars, int offset, int length) {
            sink.accept(CharBuffer.wrap(chars, offset, length));
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
  }

  /** Returns the current string. */
  static String read(JsonParser parser, int bodyBytes) {
    if (bodyBytes <= PIECE) {
      return parser.getString();
    }
    List<String> pieces = new ArrayList<>();
    StringBuilder piece = new StringBuilder();
    stream(
        parser,
        chars -> {
          if (piece.append(chars).length() >= PIECE) {
            pieces.add(piece.toString());
            piece.setLength(0);
          }
        });
    pieces.add(piece.toString());
    return String.join("", pieces);
  }
}
