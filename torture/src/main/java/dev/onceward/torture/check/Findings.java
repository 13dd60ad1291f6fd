package dev.onceward.torture.check;

/**
 * How a subject's effects differ from what the senders committed.
 *
 * @param doubled transfers that took effect more than once
 * @param reordered transfers that first took effect after a later one of their account
 * @param phantom effects of transfers that were rolled back
 * @param reruns repeats that the subject allows: of a leased effect before its key was recorded, or
 *     of a resend under checkpoints
 * @param fenced leased effects that the target refused for their stale token
 */
public record Findings(
    long messages,
    long lost,
    long doubled,
    long reordered,
    long phantom,
    long wrongBalances,
    long reruns,
    long fenced) {
  public boolean isClean() {
    return lost + doubled + reordered + phantom + wrongBalances == 0;
  }

  public Findings plus(Findings other) {
    return new Findings(
        messages + other.messages,
        lost + other.lost,
        doubled + other.doubled,
        reordered + other.reordered,
        phantom + other.phantom,
        wrongBalances + other.wrongBalances,
        reruns + other.reruns,
        fenced + other.fenced);
  }
}
