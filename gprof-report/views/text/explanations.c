/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The texts that -b leaves out. None may hold a line of dashes, which ends an entry for scripts. */
#include "views/text/sections.h"

void explain_flat(const struct listing *listing)
{
    fputs("\n"
          " Each row is a function, and the busiest comes first. -b omits these notes.\n"
          "\n"
          "   % time        Its own code's share of the run.\n"
          "   cumulative    The sum of `self' over this row and those above it.\n"
          "   self          Time in its own code, and in system calls that it made.\n"
          "   calls         How often it was called, direct recursion aside. Blank where\n"
          "                 not all its calls were counted. The call graph has the calls to\n"
          "                 a library function, such as malloc, from code that was counted.\n"
          "   self/call     `self' divided by `calls'.\n"
          "   total/call    The same, with the time of everything that it called.\n"
          "\n"
          " Inlined code is part of the function that holds it, and -pg cannot count its\n"
          " calls. In a program built with -g, --inlines gives it rows of its own.\n",
          listing->out);
    if (listing->options->lines)
        fputs("\n"
              " With -l a row is a source line. The row of a function's first line has the\n"
              " calls, and the time per call, of the whole function.\n",
              listing->out);
    if (!listing->profile->estimated)
        fputs("\n"
              " " NAME_PROFILER " is time spent counting and sampling, and is in no caller's\n"
              " total. " NAME_UNSAMPLED " is time that the process used and no sample saw.\n",
              listing->out);
}

void explain_graph(const struct listing *listing)
{
    fputs("\n"
          " Each entry is about the function on its numbered line. Its callers stand above\n"
          " that line and its callees below; the nearer, the more time.\n"
          "\n"
          " On the numbered line:\n"
          "   % time        The share of the run in the function and all that it called.\n"
          "   self          Time in its own code.\n"
          "   children      Time in what it called.\n"
          "   called        Calls from other functions, `+' calls from itself.\n"
          "\n"
          " On the other lines, for the calls between the two functions:\n"
          "   self          Time in the callee's own code.\n"
          "   children      Time in what the callee called.\n"
          "   called        These calls `/' all calls to the callee, or 0/0 where nothing\n"
          "                 counted. A function's calls to itself show the count alone.\n"
          "\n"
          " <spontaneous> stands for a caller that is unknown. An index in parentheses\n"
          " belongs to an entry that an option left out.\n"
          "\n"
          " A partly counted function has <spontaneous> for its uncounted callers, and a\n"
          " blank `called'. Each counted caller's line is exact, `/' all counted calls.\n"
          "\n",
          listing->out);
    if (!listing->profile->estimated) {
        fputs(" The times are measured, from the whole stack of each sample. A sample counts\n"
              " once for a function and once for a call, however deep the recursion, so the\n"
              " lines around a recursive function need not add up to its own. A callee's index\n"
              " is also in parentheses where scripts that follow it would count time twice:\n"
              " back into a recursion, and to uncounted code from any but its main caller.\n",
              listing->out);
        return;
    }
    fputs(" Callers' times are estimates: a function's time is shared among its callers by\n"
          " their numbers of calls, which is right only if all calls cost the same.\n"
          " Functions that call each other form a cycle, and share their time as one. The\n"
          " entry of a cycle as a whole lists its members, and counts the calls into it\n"
          " `+' those inside it. The time of a partly counted function goes to no caller.\n",
          listing->out);
}

void explain_disassembly(const struct listing *listing)
{
    fputs("\n"
          " A sample shows the next instruction to finish, so the cost of a slow one often\n"
          " appears on the line after it.\n",
          listing->out);
    if (listing->profile->bin_size != 0)
        fputs(" A gmon.out knows only a bin of several bytes, whose time is spread evenly.\n",
              listing->out);
}
