-- KEYS: leases. ARGV: owner, ms from now, where 0 ends them. Returns 1 for each that is the owner's.
local answers = {}
for i, lease in ipairs(KEYS) do
  answers[i] = owned(redis.call('GET', lease)) and redis.call('PEXPIRE', lease, ARGV[2]) or 0
end
return answers
