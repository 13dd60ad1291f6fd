package dev.onceward.nats.internal;

import io.nats.client.Options;
import io.nats.client.impl.SocketDataPortWithWriteTimeout;
import java.io.IOException;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** The client's socket, with the server's name checked and its headers made readable. */
public final class Transport extends SocketDataPortWithWriteTimeout {
  private @Nullable SSLContext context;
  private @Nullable Frames frames;

  @Override
  public void afterConstruct(Options options) {
    super.afterConstruct(options);
    context = options.getSslContext();
  }

  /** The client's own takes a trusted certificate for any name, and then sends it the password. */
  @Override
  public void upgradeToSecure() throws IOException {
    SSLSocket tls =
        (SSLSocket)
            Objects.requireNonNull(context)
                .getSocketFactory()
                .createSocket(socket, host, port, true);
    SSLParameters parameters = tls.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    tls.setSSLParameters(parameters);
    tls.startHandshake();
    socket = tls;
    in = tls.getInputStream();
    out = tls.getOutputStream();
    isSecure = true;
    frames = null;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (frames == null) {
      frames = new Frames(in);
    }
    return frames.read(into, offset, length);
  }
}
