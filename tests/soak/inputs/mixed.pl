# Patterns, hashes, sorting, exceptions, a signal and a fork.
use strict;
my %seen;
while (<>) { $seen{$1}++ if /(\d\d)\d*\1/; last if $. == 30000 }
print join(",", map { "$_=$seen{$_}" } sort { $seen{$b} <=> $seen{$a} or $a cmp $b } keys %seen), "\n";
eval { die { code => $_ } } or print $@->{code} for 1 .. 100;
$SIG{USR1} = sub { print "signal\n" };
kill USR1 => $$;
fork or exit 3;
wait;
print "$?\n";
