-- KEYS: scopes. ARGV: scope, layout. Returns the layout that the scope has.
local layout = redis.call('HGET', KEYS[1], ARGV[1])
if not layout then
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
end
return {layout or ARGV[2]}
