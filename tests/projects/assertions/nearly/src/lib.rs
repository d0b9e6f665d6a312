//! Stands for a third party's assertion library. It panics in its own source.

#[macro_export]
macro_rules! verify_near {
    ($left:expr, $right:expr) => {
        $crate::compare($left, $right)
    };
}

pub fn compare(left: f64, right: f64) {
    assert!((left - right).abs() < 1e-9, "{left} is far from {right}");
}
