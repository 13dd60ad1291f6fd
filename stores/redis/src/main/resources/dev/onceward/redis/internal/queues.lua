-- KEYS: queues. ARGV: a queue's name, how many ids it wants. Returns the last of them.
-- The empty field counts the ids of all queues, so that a letter's id alone names it.
redis.call('HSET', KEYS[1], ARGV[1], 1)
return {redis.call('HINCRBY', KEYS[1], '', ARGV[2])}
