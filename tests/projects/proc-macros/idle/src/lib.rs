//! A proc macro that no test is built with.
