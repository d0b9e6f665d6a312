macro_rules! twice {
    ($value:expr) => {
        $value * 2
    };
}
