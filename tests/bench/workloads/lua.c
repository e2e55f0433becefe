/* A second real interpreter (Lua 5.2, from Debian's librust-lua52-sys-dev) running a mixed script:
 * method calls, closures, sorting, patterns, coroutines and errors. */
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"
#include "size.h"

static const char source[] =
    "local Account = {}; Account.__index = Account\n"
    "function Account.new(id) return setmetatable({name = 'a' .. id, sum = 0}, Account) end\n"
    "function Account:add(amount) self.sum = self.sum + math.floor(amount) end\n"
    "local function tree(n) return n == 0 and {} or {tree(n - 1), tree(n - 1)} end\n"
    "local function leaves(t)\n"
    "  if t[1] then leaves(t[1]); leaves(t[2]) else coroutine.yield(1) end\n"
    "end\n"
    "local total = 0\n"
    "for round = 1, size do\n"
    "  local accounts, lines, words = {}, {}, {}\n"
    "  for i = 1, 1000 do accounts[i] = Account.new(i) end\n"
    "  for i = 1, 10000 do accounts[i * 7919 % 1000 + 1]:add(i * 31 % 977 / 3) end\n"
    "  table.sort(accounts, function(a, b) return a.sum < b.sum end)\n"
    "  for i, a in ipairs(accounts) do lines[i] = ('%s owes %d'):format(a.name, a.sum) end\n"
    "  for word in table.concat(lines, '\\n'):gsub('owes', string.upper):gmatch('%w+') do\n"
    "    words[word] = (words[word] or 0) + 1\n"
    "  end\n"
    "  for _, count in pairs(words) do total = total + count end\n"
    "  for one in coroutine.wrap(function() leaves(tree(10)) end) do total = total + one end\n"
    "  for i = 1, 200 do if not pcall(error, i) then total = total + 1 end end\n"
    "end\n"
    "print(total)";

int main(int argc, char **argv)
{
    lua_State *vm = luaL_newstate();
    luaL_openlibs(vm);
    lua_pushinteger(vm, WORK_SIZE(argc, argv));
    lua_setglobal(vm, "size");
    const int failed = luaL_dostring(vm, source);
    if (failed)
        fprintf(stderr, "%s\n", lua_tostring(vm, -1));
    lua_close(vm);
    return failed;
}
