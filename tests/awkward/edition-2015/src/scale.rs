use Weigh;

pub fn class(scale: &Weigh, load: u32) -> u32 {
    match scale.weigh(load) {
        0...9 => 0,
        weight => ::std::cmp::min(twice!(weight), 100),
    }
}
