-- KEYS: a hash. ARGV: cursor. Returns the next cursor, then fields and values in turn.
local page = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 100)
table.insert(page[2], 1, page[1])
return page[2]
