pub use prefixes::KILO;
