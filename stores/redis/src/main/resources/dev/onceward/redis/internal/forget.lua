-- KEYS: hash, reply. ARGV: field. Returns 1 if there was a record.
local record = alive(redis.call('HGET', KEYS[1], ARGV[1]))
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('DEL', KEYS[2])
return {record and 1 or 0}
