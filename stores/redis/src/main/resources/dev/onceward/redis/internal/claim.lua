-- KEYS: meta, holds, each key's hash, each key's lease. ARGV: owner, layout, lease in ms, hold or ''.
-- Returns the token, then for each key: 0 granted, 1 busy, 2 in doubt, the token of the owner's
-- earlier claim, or the record.
local meta = redis.call('HMGET', KEYS[1], 'layout', 'token')
if meta[1] and meta[1] ~= ARGV[2] then
  return redis.error_reply('LAYOUT The scope was made anew with another size. Restart this process.')
end
-- By the clock, so that tokens rise even after Redis has lost the last one.
local token = math.max(tonumber(meta[2] or 0) + 1, now * 1000000 + tonumber(time[2]))
local digits = string.format('%.0f', token)
redis.call('HSET', KEYS[1], 'layout', ARGV[2], 'token', digits)

local claim = mine .. digits
local any_held = redis.call('EXISTS', KEYS[2]) == 1
local count = (#KEYS - 2) / 2
local answers = {token}
for i = 1, count do
  local lease = KEYS[2 + count + i]
  local field = string.sub(lease, -16)
  local answer = alive(redis.call('HGET', KEYS[2 + i], field))
  if not answer then
    local held = any_held and redis.call('HEXISTS', KEYS[2], field) == 1
    if not held and redis.call('SET', lease, claim, 'NX', 'PX', ARGV[3]) then
      answer = 0
      if ARGV[4] ~= '' then
        redis.call('HSET', KEYS[2], field, ARGV[4])
      end
    else
      local other = redis.call('GET', lease)
      answer = owned(other) and tonumber(string.sub(other, #mine + 1)) or other and 1 or 2
    end
  end
  answers[i + 1] = answer
end
return answers
