-- KEYS: hashes of records. ARGV: nobody, whether only to count. Returns how many had expired.
local expired = 0
for _, hash in ipairs(KEYS) do
  local fields = call('HGETALL', hash)
  for i = 1, #fields, 2 do
    if not alive(fields[i + 1]) then
      expired = expired + (ARGV[2] == 'true' and 1 or call('HDEL', hash, fields[i]))
    end
  end
end
return {expired}
