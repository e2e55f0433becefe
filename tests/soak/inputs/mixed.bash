# Recursion, subshells, a pipe, a trap and an error that unwinds; it then dies of a signal.
fib() { (($1 < 2)) && echo "$1" || echo $(($(fib $(($1 - 1))) + $(fib $(($1 - 2))))); }
fib 5
trap 'echo signal' USR1
kill -USR1 $$
printf '%s\n' {a..e}{1..20} | while read -r word; do echo "${word^^}"; done
(: $((1 / 0)))
kill -TERM $$
