pub fn badge(name: &str, nick: Option<&str>) -> String {
    if let Some(nick) = nick {
        return nick.to_uppercase();
    }
    name.to_lowercase()
}

pub fn width(text: &str) -> Option<usize> {
    let first = text.lines().next()?;
    let Some((key, _)) = first.split_once('=') else {
        return None;
    };
    key.chars().next()?;
    Some(key.len())
}

pub struct Unit(pub char);

pub fn unit(name: Option<char>, usual: Unit) -> Unit {
    let letter = match name {
        Some('k') => 'K',
        _ => return usual,
    };
    Unit(letter)
}

#[test]
fn a_badge_has_the_name() {
    assert_eq!(badge("Desk", None), "desk");
}

#[test]
fn a_key_has_a_width() {
    assert_eq!(width("ab=c"), Some(2));
}

#[test]
fn no_key_has_none() {
    assert_eq!(width("=c"), None);
}

#[test]
fn no_unit_is_the_usual() {
    assert_eq!(unit(None, Unit('m')).0, 'm');
}
