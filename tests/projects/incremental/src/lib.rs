const BULK: u32 = 10;

pub struct Label(pub u32);

pub fn total(count: u32, price: u32) -> u32 {
    let net = count * price;
    if count >= BULK {
        return discounted(net);
    }
    net + tax(net)
}

fn discounted(net: u32) -> u32 {
    net - 5
}

fn tax(net: u32) -> u32 {
    net / 10
}

pub fn label(width: u32) -> Label {
    Label(width % 7)
}

/// A constant in a type cannot be switched.
pub type Carton = [u8; BULK as usize];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_order_is_taxed() {
        assert!(total(2, 10) > 20);
        assert!(total(2, 10) < 30);
    }

    #[test]
    fn a_large_order_is_cheaper() {
        let limit = std::fs::read_to_string("limit.txt").unwrap();
        assert!(total(10, 5) < limit.trim().parse().unwrap());
    }

    #[test]
    fn a_label_wraps() {
        assert_eq!(label(9).0, 2);
    }
}
