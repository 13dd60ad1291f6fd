-- ARGV: count, reset or clear, then the counters' names. Returns their new values.
local values = {}
if ARGV[1] == 'clear' then
  redis.call('DEL', counters)
end
for at = 2, #ARGV do
  values[at - 1] = ARGV[1] == 'count' and redis.call('HINCRBY', counters, ARGV[at], 1) or redis.call('HDEL', counters, ARGV[at])
end
return values
