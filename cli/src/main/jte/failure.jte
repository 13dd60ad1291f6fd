@import dev.onceward.cli.internal.console.Frame
@param Frame frame
@param String error
@template.parts.layout(frame = frame, title = "That did not work", content = @`
  <h1>That did not work</h1>
  <pre class="error" role="alert">${error}</pre>
  <p><a href="./">Back to the overview</a></p>
`)
