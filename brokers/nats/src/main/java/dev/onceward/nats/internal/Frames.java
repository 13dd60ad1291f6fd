package dev.onceward.nats.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What the server sends, with each header that the client cannot read turned into an encoded word.
 *
 * <p>Other clients send UTF-8 in headers, and the server passes it on. The Java client's reader
 * thread dies of it, so one such message would stop its group for good. The strings here hold one
 * byte in each character.
 */
final class Frames {
  private static final String CRLF = "\r\n";
  private static final Pattern NAME = Pattern.compile("[!-~]+");
  private static final Pattern VALUE = Pattern.compile("[\\p{ASCII}&&[^\r\n]]*");

  private final InputStream in;
  private ByteArrayInputStream head = new ByteArrayInputStream(new byte[0]);
  private int bodyLeft;

  Frames(InputStream in) {
    this.in = new BufferedInputStream(in, 64 << 10);
  }

  int read(byte[] into, int offset, int length) throws IOException {
    if (head.available() == 0 && bodyLeft == 0) {
      head = new ByteArrayInputStream(nextHead().getBytes(ISO_8859_1));
    }
    if (head.available() > 0) {
      return head.read(into, offset, length);
    }
    int count = in.read(into, offset, Math.min(length, bodyLeft));
    bodyLeft -= Math.max(0, count);
    return count;
  }

  /** Reads a frame up to its body. */
  private String nextHead() throws IOException {
    String line = nextLine();
    boolean hasHeaders = line.startsWith("HMSG ");
    if (!hasHeaders && !line.startsWith("MSG ")) {
      return line;
    }
    // MSG subject sid [reply] size, or HMSG subject sid [reply] headerSize size
    List<String> words = List.of(line.trim().split(" "));
    int size = Integer.parseInt(words.get(words.size() - 1));
    int headerSize = hasHeaders ? Integer.parseInt(words.get(words.size() - 2)) : 0;
    int bodySize = size - headerSize;
    bodyLeft = bodySize + CRLF.length();
    if (!hasHeaders) {
      return line;
    }
    String headers =
        readable(new String(in.readNBytes(headerSize), ISO_8859_1), line.contains(" $JS.ACK."));
    String start = String.join(" ", words.subList(0, words.size() - 2));
    return start + " " + headers.length() + " " + (headers.length() + bodySize) + CRLF + headers;
  }

  private String nextLine() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c = in.read(); c >= 0; c = in.read()) {
      line.append((char) c);
      if (c == '\n') {
        return line.toString();
      }
    }
    throw new EOFException("The server closed the connection.");
  }

  private static String readable(String headers, boolean stored) {
    List<String> lines = List.of(headers.split(CRLF, -1));
    // The client would take a stored message with a status for the server's own, and drop its body.
    StringBuilder out = new StringBuilder(stored ? "NATS/1.0" : lines.get(0)).append(CRLF);
    for (String line : lines.subList(1, lines.size())) {
      if (!line.isEmpty()) {
        String[] parts = line.split(":", 2);
        String value = parts.length == 2 ? parts[1].trim() : "";
        out.append(kept(NAME, parts[0])).append(':').append(kept(VALUE, value)).append(CRLF);
      }
    }
    return out.append(CRLF).toString();
  }

  private static String kept(Pattern allowed, String bytes) {
    return allowed.matcher(bytes).matches() ? bytes : HeaderText.word(bytes.getBytes(ISO_8859_1));
  }
}
