-- KEYS: leases, holds. ARGV: nobody, cursor. Returns the next cursor, and this page's doubts.
local page, doubts = call('HSCAN', KEYS[2], ARGV[2], 'COUNT', 1000), 0
for i = 1, #page[2], 2 do
  doubts = doubts + (running(call('HGET', KEYS[1], page[2][i])) and 0 or 1)
end
return {page[1], doubts}
