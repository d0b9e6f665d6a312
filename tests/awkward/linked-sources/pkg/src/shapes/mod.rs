declare_shapes!();
