use lies::*;

macro_rules! cases {
    ($($name:ident: $got:expr => $want:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_eq!($got, $want);
        }
    )*};
}

cases! {
    inferred: inferred_from_a_dropped_call(1) => 1;
    fallback: width_after_fallback(1) => 1;
    captures: holders_after_a_closure(1.into()) => 1;
    hidden: hidden_type(4).unwrap().to_string() => "4";
    even_numbers: evens(3).collect::<Vec<_>>() => [0, 2];
    literals: (wide_literal(), least(), promoted()) => (0xFFFF_FFFF_FF, i8::MIN, &[3][..]);
    in_the_compiler: SIX => 6;
    at_run_time: halved(8) => 4;
    negative_zero: shifted(-0.0, 0.0).to_bits() => 0;
    same_value: sum(2, 2) => 4;
    overflow: sum(128, 0).saturating_add(sum(64, 64)) => 255;
    in_steps: spawns(1) => 3;
    remembered: fibonacci(26, &mut Default::default()) => 121_393;
}

#[test]
fn survives_a_panic() {
    let _ = std::panic::catch_unwind(|| spin(3));
}
