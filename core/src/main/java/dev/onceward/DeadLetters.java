package dev.onceward;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** One processor's parked messages, dead or still waiting. Do not implement this interface. */
public interface DeadLetters {
  /**
   * Returns a page of the dead letters whose ids are above {@code afterId}, oldest first. Start at
   * 0, and go on until a page is empty: one with large bodies may be shorter than {@code limit}.
   */
  List<Letter> list(long afterId, int limit);

  /** Like {@link #list}, for the parked messages that are not dead. */
  List<Letter> listParked(long afterId, int limit);

  /** Returns the letter with this id, in any state. */
  Optional<Letter> find(long id);

  /** Returns the first page of the letters with this key, in any state. */
  List<Letter> find(Key key);

  /** Replays letters with the default options. */
  default int replay(Collection<Long> ids) {
    return replay(ids, ReplayOptions.defaults());
  }

  /**
   * Makes letters due again, with all their attempts. A processor of this name then runs them
   * through its inbox, so a key that took effect in the meantime is a duplicate.
   *
   * @return how many were made due. One that is gone or running is passed over.
   * @throws OncewardException if one is {@linkplain Letter#isPastRetention() past the retention}
   *     and the replay is not forced. Then none is replayed.
   */
  int replay(Collection<Long> ids, ReplayOptions options);

  /**
   * Deletes letters for good, and lets the messages held behind them go on.
   *
   * @return how many were deleted. One that is gone or running is passed over.
   */
  int drop(Collection<Long> ids);
}
