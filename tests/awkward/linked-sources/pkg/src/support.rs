macro_rules! declare_shapes {
    () => {
        pub mod square;
    };
}

macro_rules! paste_file {
    ($name:literal) => {
        include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", $name));
    };
}
