-- KEYS: holds. ARGV: owner, field. Returns 1 if the hold was that owner's, and is now gone.
return {owned(call('HGET', KEYS[1], ARGV[2])) and call('HDEL', KEYS[1], ARGV[2]) or 0}
