-- KEYS: value, record. ARGV: add, take or back, amount, caller, ms to keep the record.
-- A record is "state amount caller". By the caller, a command that is sent again knows its own work.
local verb, amount = ARGV[1], ARGV[2]
local state, recorded, caller = string.match(redis.call('GET', KEYS[2]) or '', '(%S+) (%S+) (%S+)')

if verb == 'back' then
  if not state then
    return {'unknown'}
  end
  amount = recorded
elseif state and recorded ~= amount then
  return {'conflict'}
end

if state then
  -- WAIT covers only the caller's own writes, and the first caller's may not be on a replica yet.
  redis.call('SET', KEYS[2], table.concat({state, recorded, caller}, ' '), 'KEEPTTL')
end
if state == 'refused' then
  return {'refused'}
elseif state and not (verb == 'back' and state == 'take') then
  return {caller == ARGV[3] and 'applied' or 'duplicate'}
end

local refused = verb == 'take' and tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(amount)
if not refused then
  redis.call(verb == 'take' and 'DECRBY' or 'INCRBY', KEYS[1], amount)
end
redis.call('SET', KEYS[2], table.concat({refused and 'refused' or verb, amount, ARGV[3]}, ' '), 'PX', ARGV[4])
return {refused and 'refused' or 'applied'}
