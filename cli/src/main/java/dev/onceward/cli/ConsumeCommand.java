package dev.onceward.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.onceward.Envelope;
import dev.onceward.FileSource;
import dev.onceward.KeyRule;
import dev.onceward.OncewardException;
import dev.onceward.Processor;
import dev.onceward.internal.Text;
import dev.onceward.jdbc.Dialect;
import dev.onceward.jdbc.JdbcInbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "consume",
    description = "Apply each message of a feed once, however often it or the feed is repeated.",
    sortOptions = false,
    customSynopsis = "onceward consume SOURCE --name NAME --key PATH... [OPTIONS]",
    footer = {
      "",
      "Examples:",
      "  Print the messages that no earlier run has seen:",
      "    onceward consume events.jsonl --name events --key @payload",
      "  Book each payment once:",
      "    onceward consume payments.jsonl --name payments --key id --init init.sql \\",
      "      --sql 'INSERT INTO ledger VALUES (:id, :account, :cents)'",
      "  Read a pipe, with a key of two parts, into PostgreSQL:",
      "    gunzip -c lines.gz | onceward consume - --name lines --key order.id \\",
      "      --key lineNo --db jdbc:postgresql://localhost/shop --config db.properties"
    })
final class ConsumeCommand implements Action {
  @Parameters(
      paramLabel = "SOURCE",
      description =
          "A file, or - for standard input. A .json file holds an array or a run of values, and"
              + " any other holds one JSON message a line.")
  String source = "";

  @Option(
      names = "--name",
      required = true,
      paramLabel = "NAME",
      description = "The scope. A key takes effect once under each name.")
  String name = "";

  @Option(
      names = "--key",
      required = true,
      paramLabel = "PATH",
      description =
          "What makes two messages the same: a field (order.id or /order/id), or @payload for the"
              + " whole content. Repeat it for a key of several parts.")
  List<String> keys = new ArrayList<>();

  @Option(
      names = "--sql",
      paramLabel = "STATEMENT",
      description =
          "Run this for each fresh message, in the transaction that records its key. Fields are"
              + " parameters such as :order.total. It may be repeated. Without it, fresh"
              + " messages are printed.")
  List<String> sql = new ArrayList<>();

  @Option(
      names = "--init",
      paramLabel = "FILE",
      description = "A SQL script to run first, on every run.")
  @Nullable Path init;

  @Option(
      names = "--report",
      paramLabel = "QUERY",
      description = "Print this query's rows at the end.")
  @Nullable String reportQuery;

  @Option(
      names = "--retention",
      paramLabel = "TIME",
      description = "How long keys are remembered: 90s, 30m, 12h, 7d or forever. Default: 7d.")
  String retention = "7d";

  @Mixin CommonOptions common = new CommonOptions();

  private final Terminal terminal;

  ConsumeCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public int run() throws IOException, SQLException {
    Text.requireName(name, "--name");
    KeyRule rule = keyRule();
    Retention keep = Retention.parse(retention);
    DatabaseAddress database = common.database(terminal);
    Dialect dialect = database.dialect();
    List<UserStatement> statements =
        sql.stream().flatMap(s -> UserStatement.parseAll("--sql", s, dialect).stream()).toList();
    SqlEffect effect = new SqlEffect(statements, dialect);
    Report report = reportQuery == null ? null : Report.parse(reportQuery, dialect);
    InitScript script = init == null ? null : InitScript.read(init);
    Consumer<Envelope> usable =
        message -> {
          rule.keyOf(message);
          effect.valuesOf(message);
        };

    try (Preview messages = openSource()) {
      long size = sizeOfSource();
      // A file is judged before the database is touched. A pipe may keep us waiting, so it is last.
      if (size != Progress.UNKNOWN_SIZE) {
        messages.requireOneThatPasses(usable, false);
      }
      try (HikariDataSource pool = Pools.openOrCreate(database);
          JdbcInbox inbox =
              keep.applyTo(JdbcInbox.builder(pool, name)).tablePrefix(common.tablePrefix).build()) {
        if (script != null) {
          script.run(database, pool);
        }
        verify(statements, report, dialect, pool);
        if (size == Progress.UNKNOWN_SIZE) {
          messages.requireOneThatPasses(usable, true);
        }
        Progress progress =
            new Progress(terminal, terminal.isInteractive() && !sql.isEmpty(), size);
        Tally tally = new Tally(terminal, progress);
        Processor processor =
            Processor.builder(name, messages)
                .key(rule)
                .batch(inbox, sql.isEmpty() ? new PrintEffect(terminal) : effect)
                .listener(tally)
                .build();
        return process(processor, tally, progress, report, pool);
      }
    }
  }

  private KeyRule keyRule() {
    KeyRule rule = KeyOption.parse(keys);
    if (rule.usesPosition()) {
      throw new OncewardException(
          "--key @position does not work on a file or a pipe: the next one has the same line"
              + " numbers for other messages. Use a field, or @payload.");
    }
    return rule;
  }

  private Preview openSource() {
    return new Preview(
        source.equals("-")
            ? FileSource.of(terminal.in(), "standard input")
            : FileSource.open(Path.of(source)));
  }

  private long sizeOfSource() throws IOException {
    Path file = Path.of(source);
    return !source.equals("-") && Files.isRegularFile(file)
        ? Files.size(file)
        : Progress.UNKNOWN_SIZE;
  }

  private static void verify(
      List<UserStatement> statements, @Nullable Report report, Dialect dialect, DataSource pool)
      throws SQLException {
    try (Connection connection = pool.getConnection()) {
      statements.forEach(statement -> SqlCheck.verify(statement, dialect, connection));
      if (report != null) {
        SqlCheck.verify(report.query(), dialect, connection);
      }
    }
  }

  private int process(
      Processor processor, Tally tally, Progress progress, @Nullable Report report, DataSource pool)
      throws IOException {
    try (StopOnSignal signal = new StopOnSignal(processor::close)) {
      boolean stopped = false;
      try {
        try (progress) {
          processor.run();
        }
        if (report != null && !signal.wasSignalled()) {
          show(report.lines(pool, common.json, terminal));
        }
      } catch (RuntimeException e) {
        terminal.note(Text.describe(e));
        stopped = true;
      }
      show(List.of(common.json ? tally.json() : tally.sentence()));
      return stopped ? Exit.STOPPED : tally.allSettled() ? Exit.OK : Exit.INCOMPLETE;
    }
  }

  /** Keeps text for people out of standard output while that carries the messages. */
  private void show(List<String> lines) throws IOException {
    if (sql.isEmpty() && !common.json) {
      lines.forEach(terminal::note);
    } else {
      terminal.print(lines);
    }
  }
}
