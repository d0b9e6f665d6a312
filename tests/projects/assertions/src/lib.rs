//! One planted example of each finding. Every check is followed by the status that it must get.

pub mod causes;
pub mod checked;
pub mod survivors;

#[cfg(test)]
mod tests {
    #[test]
    fn in_a_unit_test() {
        assert_eq!(crate::checked::double(4), 8); // fires
    }
}
