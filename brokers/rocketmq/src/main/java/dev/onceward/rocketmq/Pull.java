package dev.onceward.rocketmq;

import dev.onceward.OncewardException;
import dev.onceward.internal.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.rocketmq.common.compression.CompressorFactory;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.sysflag.MessageSysFlag;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.header.PullMessageResponseHeader;

/**
 * A broker's answer to a pull.
 *
 * @param messages with their bodies as they are stored
 * @param moved whether the offset was outside the queue, or has been reset
 */
record Pull(List<MessageExt> messages, boolean moved, long next, long start, long end) {
  static Pull of(Queue queue, RemotingCommand response) {
    PullMessageResponseHeader header = Cluster.header(response, PullMessageResponseHeader.class);
    List<MessageExt> messages = new ArrayList<>();
    ByteBuffer bytes =
        ByteBuffer.wrap(response.getBody() == null ? new byte[0] : response.getBody());
    while (bytes.hasRemaining()) {
      // If the decoder unpacked bodies, a bad one would silently cost the rest of the batch.
      MessageExt message = MessageDecoder.decode(bytes, true, false);
      if (message == null) {
        throw new OncewardException("RocketMQ sent a damaged record from " + queue + ".");
      }
      message.setBrokerName(queue.brokerName());
      if (header.getOffsetDelta() != null) {
        message.setQueueOffset(message.getQueueOffset() + header.getOffsetDelta());
      }
      messages.add(message);
    }
    return new Pull(
        messages,
        response.getCode() == ResponseCode.PULL_OFFSET_MOVED,
        header.getNextBeginOffset(),
        header.getMinOffset(),
        header.getMaxOffset());
  }

  /** Decompresses a message's body in place, or returns why it cannot be read. */
  static Optional<String> unpack(MessageExt message) {
    int flags = message.getSysFlag();
    if (MessageSysFlag.check(flags, MessageSysFlag.NEED_UNWRAP_FLAG)) {
      return Optional.of(
          "It is a batch from a topic with queue.type=BatchCQ, which is not supported.");
    }
    try {
      if (MessageSysFlag.check(flags, MessageSysFlag.COMPRESSED_FLAG)) {
        message.setBody(
            CompressorFactory.getCompressor(MessageSysFlag.getCompressionType(flags))
                .decompress(message.getBody()));
      }
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      return Optional.of("Its body cannot be decompressed: " + Text.describe(e));
    }
  }
}
