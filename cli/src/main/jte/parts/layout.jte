@import dev.onceward.cli.internal.console.Frame
@import gg.jte.Content
@param Frame frame
@param String title
@param Content content
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="color-scheme" content="light dark">
  <title>${title} · Onceward</title>
  <link rel="stylesheet" href="console.css">
  <link rel="icon" href="icon.svg">
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<header>
  <a class="brand" href="./"><img src="icon.svg" alt="" width="24" height="24">Onceward</a>
  <nav aria-label="Pages">
    <a href="./" accesskey="o">Overview</a>
    <a href="audit" accesskey="a">Audit trail</a>
  </nav>
  <form action="search" role="search">
    <input type="search" name="key" aria-label="Key" placeholder="What happened to this key?" accesskey="k" required>
    <button>Find</button>
  </form>
</header>
<main id="main" tabindex="-1">
  @if(frame.notice().isPresent())
    <p class="notice ${frame.notice().get().isComplete() ? "good" : "warn"}" role="status">${frame.notice().get().text()}</p>
  @endif
  ${content}
</main>
<footer>
  <span>${frame.site().label()}</span>
  @if(!frame.mayChange())<span class="badge">read-only</span>@endif
</footer>
</body>
</html>
