-- KEYS: leases, holds, hash, reply. ARGV: nobody, digest, whether the reply is wanted.
local record = alive(call('HGET', KEYS[3], ARGV[2]))
return {
  record,
  running(call('HGET', KEYS[1], ARGV[2])),
  call('HGET', KEYS[2], ARGV[2]),
  record and ARGV[3] == 'true' and call('GET', KEYS[4]),
}
