package dev.onceward.internal.file;

import java.io.IOException;
import java.io.InputStream;

/**
 * A place in a stream of bytes that knows its line. It blocks only for a byte that is asked for.
 */
final class Cursor {
  static final int END = -1;
  static final int MAX_PEEK = 1024;

  private final InputStream in;
  private final byte[] buffer = new byte[64 << 10];
  private int next;
  private int limit;
  private boolean ended;
  private boolean afterReturn;
  private long line = 1;
  private long column = 1;

  Cursor(InputStream in) {
    this.in = in;
  }

  static boolean isLineBreak(int b) {
    return b == '\n' || b == '\r';
  }

  static boolean isSpace(int b) {
    return b == ' ' || b == '\t' || isLineBreak(b);
  }

  long line() {
    return line;
  }

  /** Returns the column, counted in bytes. */
  long column() {
    return column;
  }

  int peek() throws IOException {
    return peek(0);
  }

  int peek(int ahead) throws IOException {
    while (next + ahead >= limit) {
      if (ended) {
        return END;
      }
      System.arraycopy(buffer, next, buffer, 0, limit - next);
      limit -= next;
      next = 0;
      int count = in.read(buffer, limit, buffer.length - limit);
      ended = count < 0;
      limit += Math.max(count, 0);
    }
    return buffer[next + ahead] & 0xFF;
  }

  int take() throws IOException {
    int b = peek();
    if (b != END) {
      next++;
      column = isLineBreak(b) ? 1 : column + 1;
      if (b == '\r' || (b == '\n' && !afterReturn)) {
        line++;
      }
      afterReturn = b == '\r';
    }
    return b;
  }

  /** Passes byte-order marks. Joining files leaves them in the middle too. */
  void skipMarks() throws IOException {
    while (peek() == 0xEF && peek(1) == 0xBB && peek(2) == 0xBF) {
      next += 3;
    }
  }

  /** Passes white space and byte-order marks, and returns the next byte without taking it. */
  int skipSpace() throws IOException {
    for (skipMarks(); isSpace(peek()); skipMarks()) {
      take();
    }
    return peek();
  }
}
