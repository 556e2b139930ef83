-- A mixed load for the Lua interpreter. Usage: lua work.lua SIZE [SEED]
local size = tonumber(arg[1])
math.randomseed(tonumber(arg[2] or 1))

local function tree(depth)
	return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function leaves(node)
	return node[1] and leaves(node[1]) + leaves(node[2]) or 1
end

local function count_words()
	local words, counts, distinct = {}, {}, 0
	for i = 1, 200 do
		words[i] = string.format("w%x", math.random(500))
	end
	table.sort(words, function(a, b) return a > b end)
	for word in table.concat(words, " "):gsub("a", "b"):gmatch("%w+") do
		counts[word] = (counts[word] or 0) + 1
	end
	for _ in pairs(counts) do
		distinct = distinct + 1
	end
	return distinct
end

local function primes_below(limit)
	local is_composite, count = {}, 0
	for n = 2, limit do
		if not is_composite[n] then
			count = count + 1
			for multiple = n * n, limit, n do
				is_composite[multiple] = true
			end
		end
	end
	return count
end

local Spring = {}
Spring.__index = Spring

function Spring:step(time)
	self.speed = self.speed - self.place * time
	self.place = self.place + self.speed * time
end

local sum = 0
for round = 1, size do
	local spring = setmetatable({ place = math.random(), speed = 0.0 }, Spring)
	for _ = 1, 1000 do
		spring:step(0.01)
	end
	sum = sum + leaves(tree(math.random(6, 9))) + count_words() + primes_below(math.random(3000))
	sum = sum + load("local n = ... return n % 7 + " .. round)(round) + spring.place
end
print(sum)
