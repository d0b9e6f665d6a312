//! With a build script, only a build can tell whether an unknown cfg is set.

fn main() {}
