-- KEYS: hashes of records. ARGV: nobody, seconds in a bar, bars.
-- Returns how many records there are, how many have expired, the age of the newest, and each bar.
local step, bars = tonumber(ARGV[2]), tonumber(ARGV[3])
local answer = {0, 0, now}
for bar = 1, bars do
  answer[3 + bar] = 0
end
for _, hash in ipairs(KEYS) do
  for _, record in ipairs(call('HVALS', hash)) do
    local age = math.max(0, now - tonumber(sub(record, 1, 10)))
    local bar = 4 + math.floor(age / step)
    answer[1] = answer[1] + 1
    answer[2] = answer[2] + (alive(record) and 0 or 1)
    answer[3] = math.min(answer[3], age)
    answer[bar] = answer[bar] and answer[bar] + 1
  end
end
return answer
