-- KEYS: holds. ARGV: owner, field. Returns 1 if the hold was that owner's, and is now gone.
return {owned(redis.call('HGET', KEYS[1], ARGV[2])) and redis.call('HDEL', KEYS[1], ARGV[2]) or 0}
