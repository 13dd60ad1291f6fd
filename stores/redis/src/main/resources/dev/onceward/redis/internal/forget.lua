-- KEYS: hash, reply. ARGV: nobody, digest. Returns 1 if there was a record.
local record = alive(call('HGET', KEYS[1], ARGV[2]))
call('HDEL', KEYS[1], ARGV[2])
call('DEL', KEYS[2])
return {record and 1 or 0}
