package dev.onceward.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ShutdownSignalException;
import dev.onceward.OncewardException;
import dev.onceward.internal.Text;
import dev.onceward.internal.broker.Failures;
import java.security.cert.CertificateException;
import java.util.Optional;

/** Tells what the broker has refused from what an outage has broken, by the reply code. */
final class Refusals {
  private record Reply(int code, String text) {}

  private Refusals() {}

  /** Returns the refusal that {@code failure} stands for, if it is one. */
  static Optional<OncewardException> of(String broker, Exception failure) {
    if (failure instanceof AuthenticationFailureException) {
      return Optional.of(Failures.loginRefused(broker, failure));
    }
    if (Text.hasCause(failure, CertificateException.class)) {
      return Optional.of(
          new OncewardException(
              broker + " has a certificate that is not trusted, or is for another host.", failure));
    }
    Reply reply = replyOf(failure);
    return switch (reply.code()) {
      case AMQP.ACCESS_REFUSED,
          AMQP.CONTENT_TOO_LARGE,
          AMQP.NOT_ALLOWED,
          AMQP.PRECONDITION_FAILED,
          AMQP.RESOURCE_LOCKED ->
          Optional.of(
              new OncewardException(
                  broker + " refused: " + Text.printable(reply.text(), 300), failure));
      default -> Optional.empty();
    };
  }

  /** Returns the code with which the broker closed the channel or the connection, or else 0. */
  static int codeOf(Exception failure) {
    return replyOf(failure).code();
  }

  private static Reply replyOf(Exception failure) {
    for (Throwable cause : Text.causes(failure)) {
      if (cause instanceof ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
          return new Reply(close.getReplyCode(), close.getReplyText());
        }
        if (signal.getReason() instanceof AMQP.Connection.Close close) {
          return new Reply(close.getReplyCode(), close.getReplyText());
        }
      }
    }
    return new Reply(0, "");
  }
}
