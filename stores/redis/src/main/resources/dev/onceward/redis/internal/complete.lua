-- KEYS: the first key's reply, holds, each key's hash, each key's lease.
-- ARGV: owner, seconds to keep, reply or '', each key's fingerprint if any has one.
-- Returns for each key: 0 recorded, 1 already recorded, 2 lost.
local keep = tonumber(ARGV[2])

local function prune(hash)
  local fields = redis.call('HGETALL', hash)
  for i = 1, #fields, 2 do
    if not alive(fields[i + 1]) then
      redis.call('HDEL', hash, fields[i])
    end
  end
end

-- A hash outlives its newest record by up to an eighth of the retention. So an idle one goes by
-- itself, and a busy one needs a new expiry eight times in a retention, which is when it is pruned.
local lifetime = keep + 4 + math.floor(keep / 8)

local function store(hash, field, record)
  local ttl = redis.call('TTL', hash)
  redis.call('HSET', hash, field, record)
  if keep == 0 then
    if ttl >= 0 then
      redis.call('PERSIST', hash)
    end
  elseif ttl == -1 or ttl > lifetime then
    -- It holds a record of a longer retention, so its expiry is no timer for ours.
    if string.byte(field, 16) < 8 then
      prune(hash)
    end
  elseif ttl < keep + 3 then
    if ttl >= 0 then
      prune(hash)
    end
    redis.call('EXPIRE', hash, lifetime)
  end
end

local count = (#KEYS - 2) / 2
local claims = redis.call('MGET', unpack(KEYS, 3 + count))
local any_held = redis.call('EXISTS', KEYS[2]) == 1
local record = time[1] .. ARGV[2]
local answers, ended = {}, {}
for i = 1, count do
  local hash, lease = KEYS[2 + i], KEYS[2 + count + i]
  local field = string.sub(lease, -16)
  local held = any_held and owned(redis.call('HGET', KEYS[2], field))
  if held or owned(claims[i]) then
    -- A script is not rolled back, so the record is written before the claim goes.
    if ARGV[3] ~= '' then
      redis.call('SET', KEYS[1], ARGV[3])
      if keep > 0 then
        redis.call('EXPIREAT', KEYS[1], now + keep + 1)
      end
    end
    store(hash, field, ARGV[3 + i] and record .. ARGV[3 + i] or record)
    if held then
      redis.call('HDEL', KEYS[2], field)
    end
    ended[#ended + 1] = lease
    answers[i] = 0
  else
    answers[i] = alive(redis.call('HGET', hash, field)) and 1 or 2
  end
end
if #ended > 0 then
  redis.call('DEL', unpack(ended))
end
return answers
