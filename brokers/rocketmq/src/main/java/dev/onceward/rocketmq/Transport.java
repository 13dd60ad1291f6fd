package dev.onceward.rocketmq;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.common.ServiceThread;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyRemotingClient;

/**
 * The official client's connections, without the producers and consumers on top of them. Those
 * commit past messages when a topic is made again, and take a dead name server for a missing topic.
 * This layer also knows nothing of the web lookup of name servers.
 */
final class Transport extends NettyRemotingClient {
  private final EventLoopGroup loop;

  private Transport(NettyClientConfig config, EventLoopGroup loop) {
    super(config, null, loop, loop);
    this.loop = loop;
  }

  static Transport open(Settings settings) {
    NettyClientConfig config = new NettyClientConfig();
    config.setUseTLS(settings.usesTls || config.isUseTLS());
    config.setScanAvailableNameSrv(false);
    Transport transport =
        new Transport(
            config, new NioEventLoopGroup(1, new DefaultThreadFactory("onceward-rocketmq", true)));
    if (config.isUseTLS() && transport.sslContext == null) {
      // The client would carry on in plain text.
      transport.shutdown();
      throw new IllegalArgumentException("Cannot read the files of the tls.client.* properties.");
    }
    settings.signer().ifPresent(transport::registerRPCHook);
    transport.start();
    return transport;
  }

  /** Ends at once the two threads that the client would wait seconds for. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The loop's thread is a daemon.
  public void shutdown() {
    ServiceThread events = nettyEventExecutor;
    events.shutdown(true);
    super.shutdown();
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
  }
}
