-- What the inbox's scripts share. ARGV[1] is the caller, if any. A record is the
-- second at which its key was done (10 digits), the seconds to keep it (9 digits, 0 for ever) and its
-- fingerprint, if any. Redis packs one without a fingerprint as a 64-bit integer.
local call, sub, KEYS, ARGV = redis.call, string.sub, KEYS, ARGV -- Locals are quicker.
local time = call('TIME')
local now = tonumber(time[1])
local now_ms = now * 1000 + math.floor(tonumber(time[2]) / 1000)

local function alive(record)
  if not record then
    return false
  end
  local keep = tonumber(sub(record, 11, 19))
  return (keep == 0 or now <= tonumber(sub(record, 1, 10)) + keep) and record
end

-- A lease is "owner token end", and a hold also starts with its owner and a space.
local mine = ARGV[1] .. ' '

local function owned(claim)
  return claim and sub(claim, 1, #mine) == mine
end

local function running(lease)
  return lease and tonumber(string.match(lease, '%d+$')) >= now_ms and lease
end

-- Keys' digests come as one argument, because each argument costs as much as a small command.
local function split(digests)
  local fields = {}
  for i = 1, #digests / 16 do
    fields[i] = sub(digests, 16 * i - 15, 16 * i)
  end
  return fields
end

