-- One workload for wrk. Arguments: method, path, content type, body, and how many objects there are.
-- In path and body, @OBJECT@ becomes a random object's number, and @NEW@ a number never used before.

local method, path, body, objects
local count = 0

function init(args)
  method, path, body, objects = args[1], args[2], args[4], tonumber(args[5])
  wrk.headers["Content-Type"] = args[3]
  math.randomseed(os.time())
end

function request()
  count = count + 1
  local values = { OBJECT = string.format("%06d", math.random(0, objects - 1)), NEW = os.time() .. "-" .. count }
  return wrk.format(method, (path:gsub("@(%u+)@", values)), nil, body ~= "" and (body:gsub("@(%u+)@", values)) or nil)
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  io.write(string.format("result %f %f %d\n", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3, failed))
end
