package dev.onceward.storecontract;

import static dev.onceward.testservers.Patience.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.onceward.BusyException;
import dev.onceward.FencedLock;
import dev.onceward.Locks;
import dev.onceward.testservers.ChildJvm;
import dev.onceward.testservers.Database;
import dev.onceward.testservers.Engine;
import dev.onceward.testservers.Threads;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;

/** What holds for every kind of lock. */
public abstract class LockContract {
  /** How soon a connector's locks are to be taken from a holder that has stopped. */
  public static final Duration LIFETIME = Duration.ofSeconds(4);

  private static final Duration LONG = Duration.ofSeconds(90);

  /** Opens locks from an address. It is public, with a constructor without arguments. */
  public interface Connector {
    Locks connect(String address);
  }

  /** It has characters that mean something in paths and in Redis keys. */
  private final String name = "../é {" + UUID.randomUUID();

  @SuppressWarnings("NullAway.Init") // JUnit connects before each test.
  private Locks locks;

  protected abstract Connector connector();

  /** Returns what the connector needs to reach locks that are this test's alone. */
  protected abstract String address();

  @BeforeEach
  void connect() {
    locks = connector().connect(address());
  }

  /** Deletes all that the server holds of this test's locks, as a failover or an operator might. */
  protected abstract void wipe();

  @SideBySide
  void holdersTakeTurnsWithRisingTokens() throws Exception {
    List<Long> entries = new CopyOnWriteArrayList<>();
    Threads.race(
        6,
        thread ->
            () -> {
              for (int i = 0; i < 5; i++) {
                try (FencedLock lock = locks.acquire(name, LONG)) {
                  entries.add(lock.token());
                  assertThat(lock.isHeld()).isTrue();
                  entries.add(lock.token());
                }
              }
              return true;
            });
    assertThat(entries).hasSize(60).isSorted();
    assertThat(Set.copyOf(entries)).hasSize(30);
  }

  @SideBySide
  void heldLockOutlastsItsLifetimeAndKeepsOutEvenItsOwnThread() throws Exception {
    FencedLock lock = locks.acquire(name, LONG);
    patiently().during(LIFETIME.plusSeconds(1)).until(lock::isHeld);
    for (Duration wait : List.of(Duration.ZERO, Duration.ofMillis(50))) {
      assertThatExceptionOfType(BusyException.class).isThrownBy(() -> locks.acquire(name, wait));
    }
    locks.acquire(name + "2", Duration.ZERO).close();
    CompletableFuture.runAsync(lock::close).get();
    assertThat(lock.isHeld()).isFalse();
    try (FencedLock next = locks.acquire(name, Duration.ZERO)) {
      lock.close();
      assertThatExceptionOfType(BusyException.class)
          .isThrownBy(() -> locks.acquire(name, Duration.ZERO));
    }
  }

  @SideBySide
  void tokensRiseAndTheHolderLearnsWhenItsLockVanishes() {
    try (FencedLock first = locks.acquire(name, LONG)) {
      wipe();
      try (FencedLock second = locks.acquire(name, LONG)) {
        assertThat(second.token()).isGreaterThan(first.token());
        patiently().until(() -> !first.isHeld());
        first.close();
        assertThatExceptionOfType(BusyException.class)
            .isThrownBy(() -> locks.acquire(name, Duration.ZERO));
      }
    }
  }

  @SideBySide
  void frozenHoldersLateWriteIsRejectedByItsToken() throws SQLException {
    try (Database target = Engine.SQLITE.newDatabase()) {
      target.execute(
          "CREATE TABLE fenced (token BIGINT, writer TEXT)", "INSERT INTO fenced VALUES (0, '')");
      try (ChildJvm frozen =
          ChildJvm.start(
              LockContract.class,
              connector().getClass().getName(),
              address(),
              name,
              target.url())) {
        frozen.process().awaitOutput("locked");
        frozen.process().freeze();
        try (FencedLock lock = locks.acquire(name, LONG)) {
          assertThat(write(target.url(), lock, "successor")).isTrue();
          frozen.process().resume();
          frozen.process().send("go on");
          frozen.process().awaitOutput("closed");
          assertThat(frozen.process().output()).contains("written: false, held: false");
          assertThatExceptionOfType(BusyException.class)
              .isThrownBy(() -> locks.acquire(name, Duration.ZERO));
        }
      }
      assertThat(target.queryStrings("SELECT writer FROM fenced")).containsExactly("successor");
    }
  }

  /** The holder that is frozen. Takes a connector's class, an address, a name and the target. */
  public static void main(String[] args) throws Exception {
    Connector connector =
        Class.forName(args[0]).asSubclass(Connector.class).getConstructor().newInstance();
    try (FencedLock lock = connector.connect(args[1]).acquire(args[2], LONG)) {
      System.out.println("locked");
      new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
      System.out.println("written: " + write(args[3], lock, "frozen") + ", held: " + lock.isHeld());
    }
    System.out.println("closed");
    System.exit(0);
  }

  private static boolean write(String url, FencedLock lock, String writer) throws SQLException {
    try (Connection target = DriverManager.getConnection(url);
        PreparedStatement update =
            target.prepareStatement(
                "UPDATE fenced SET token = ?1, writer = ?2 WHERE token <= ?1")) {
      update.setLong(1, lock.token());
      update.setString(2, writer);
      return update.executeUpdate() == 1;
    }
  }
}
