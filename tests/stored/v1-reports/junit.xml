<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="touchstone" tests="7" failures="3" errors="0" skipped="1">
  <testsuite name="gate" tests="3" failures="2" errors="0" skipped="1">
    <testcase classname="gate" name="survivors"><failure message="failed: 3 of 4 caught, 1 neither caught nor accepted">failed: 3 of 4 caught, 1 neither caught nor accepted</failure></testcase>
    <testcase classname="gate" name="rules"><failure message="failed: 0 of 1 named, 0 of 1 enforced">failed: 0 of 1 named, 0 of 1 enforced
K1 is absent: no code or test names it</failure></testcase>
    <testcase classname="gate" name="partial run: these families were left out: ignored-aggregation, stale-state, nan-zero, dropped-retraction, statement, condition, bound"><skipped message="partial run: these families were left out: ignored-aggregation, stale-state, nan-zero, dropped-retraction, statement, condition, bound">partial run: these families were left out: ignored-aggregation, stale-state, nan-zero, dropped-retraction, statement, condition, bound</skipped></testcase>
  </testsuite>
  <testsuite name="src/lib.rs" tests="4" failures="1" errors="0" skipped="0">
    <testcase classname="src/lib.rs" name="replace + with * in add [f27b1b36e1]"><failure message="src/lib.rs:1:39: replace + with * in add (f27b1b36e1): survived">src/lib.rs:1:39: replace + with * in add (f27b1b36e1): survived
Tests reach it, but `a + b` never gave another value than `*` would here.
- pub fn add(a: u32, b: u32) -&gt; u32 { a + b }
+ pub fn add(a: u32, b: u32) -&gt; u32 { a * b }
More: cargo touchstone explain f27b1b36e1</failure></testcase>
    <testcase classname="src/lib.rs" name="replace add -&gt; u32 with 0 [4935ba745c]"/>
    <testcase classname="src/lib.rs" name="replace add -&gt; u32 with 1 [d024d177e4]"/>
    <testcase classname="src/lib.rs" name="replace + with - in add [217862e688]"/>
  </testsuite>
</testsuites>
