-- ARGV: what to do, a taker or '', one value for the whole call, then ids, each followed by what
-- its action needs. With a taker, only its entries change. Returns how many did.
local actions = {}

function actions.remove(entry)
  delete(entry)
end

function actions.renew(entry)
  put(entry, 'taken', now + ARGV[3])
end

function actions.release(entry)
  entry.taker, entry.attempts = NONE, entry.attempts - 1
  put(entry, 'ready', entry.since)
end

function actions.stand(entry, at)
  stand(entry, at)
end

actions.drop = actions.remove

function actions.replay(entry, at)
  if ARGV[at + 1] == 'true' then
    redis.call('HSET', data, 'b' .. entry.id, ARGV[3])
    entry.size = #ARGV[3]
  end
  entry.attempts, entry.since = 0, now
  schedule(entry, ARGV[at])
end

local action, taker = ARGV[1], ARGV[2]
local by_operator = action == 'drop' or action == 'replay'
local changed = 0
for at = 4, #ARGV, action == 'stand' and 7 or action == 'replay' and 3 or 1 do
  local entry = load(ARGV[at])
  if entry and (taker == '' or entry.taker == taker) and not (by_operator and running(entry)) then
    actions[action](entry, at + 1)
    changed = changed + 1
  end
end
return {changed}
