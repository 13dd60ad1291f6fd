@import dev.onceward.Letter
@import dev.onceward.Receipt
@import dev.onceward.cli.internal.Words
@import dev.onceward.cli.internal.console.*
@import java.util.List
@import java.util.Map
@param Frame frame
@param String query
@param List<Finding> findings
@template.parts.layout(frame = frame, title = "Search", content = @`
  <p class="crumb">Key</p>
  <h1 class="mono">${Words.plain(query)}</h1>
  @for(Finding found : findings)
    <section class="card finding">
      <h2><a href="${Frame.link("scope", "name", found.name())}">${Words.plain(found.name())}</a>
        <span class="badge ${found.is(Receipt.State.DONE) ? "good" : found.verdict().equals("dead") ? "bad" : "warn"}">${found.verdict()}</span></h2>
      @if(found.is(Receipt.State.DONE))
        !{Receipt receipt = found.receipt().get();}
        <p>It took effect at ${Words.time(receipt.doneAt().get())}, and is remembered ${receipt.expiresAt().map(at -> "until " + Words.time(at)).orElse("forever")}.</p>
      @endif
      @for(Letter letter : found.letters())
        <p><a href="${Frame.link("letter", "name", found.name(), "id", letter.id())}">Letter ${letter.id()}</a>
          is ${Words.of(letter.state())} after ${Words.count(letter.attempts(), "attempt")}. At ${Words.time(letter.failedAt())}:</p>
        <pre class="error">${frame.site().shown(letter.error())}</pre>
      @endfor
      @if(!found.deeds().isEmpty())@template.parts.deeds(found.deeds())@endif
      @if(frame.mayChange() && found.is(Receipt.State.IN_DOUBT))
        @template.parts.resolve(found.name(), found.key())
      @elseif(frame.mayChange() && found.is(Receipt.State.DONE))
        <details>
          <summary>Let it take effect again</summary>
          <form class="row" method="post" action="forget">
            @template.parts.hidden(Map.of("name", found.name(), "key", found.key().text(), "route", found.key().route()))
            @template.parts.reason()
            <button class="danger">Forget…</button>
          </form>
        </details>
      @endif
    </section>
  @else
    <section class="card">
      <h2>No scope knows this key</h2>
      <p>It has not arrived yet, or its retention has passed. Keys match exactly. Join the parts of a key with
        colons, as in <code>order-7:3</code>, and add a route as in <code>order-7 (route 42)</code>.</p>
    </section>
  @endfor
`)
