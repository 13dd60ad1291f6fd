-- What the inbox's scripts share. A record is the second at which its key was done (10 digits), the
-- seconds to keep it (9 digits, 0 for ever) and its fingerprint, if any. Redis packs one without a
-- fingerprint as a 64-bit integer. A lease and a hold both start with their owner and a space.
local time = redis.call('TIME')
local now = tonumber(time[1])

local function alive(record)
  if not record then
    return false
  end
  local keep = tonumber(string.sub(record, 11, 19))
  return (keep == 0 or now <= tonumber(string.sub(record, 1, 10)) + keep) and record
end

local mine = (ARGV[1] or '') .. ' '

local function owned(claim)
  return claim and string.sub(claim, 1, #mine) == mine
end

