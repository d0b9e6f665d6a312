//! From source text to patches with stable ids, and the places of checks and rule tags. No I/O.
