-- KEYS: hash, lease, holds, reply. ARGV: field, whether the reply is wanted.
local record = alive(redis.call('HGET', KEYS[1], ARGV[1]))
return {
  record,
  redis.call('GET', KEYS[2]),
  redis.call('HGET', KEYS[3], ARGV[1]),
  record and ARGV[2] == 'true' and redis.call('GET', KEYS[4]),
}
