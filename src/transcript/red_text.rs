//! Follows SGR just far enough to know whether text is red.

/// Whether text is red after an SGR with these parameters.
#[inline]
pub fn is_red_after(mut red: bool, mut params: impl Iterator<Item = u16>) -> bool {
    while let Some(param) = params.next() {
        match param {
            31 | 91 => red = true,
            0 | 30..=37 | 39 | 90..=97 => red = false,
            38 => red = is_extended_red(&mut params),
            48 | 58 => _ = is_extended_red(&mut params),
            _ => {}
        }
    }
    red
}

/// Takes an extended colour's parameters.
fn is_extended_red(params: &mut impl Iterator<Item = u16>) -> bool {
    let mut next = || params.next().unwrap_or(0);
    let [red, green, blue] = match next() {
        2 => [next(), next(), next()],
        5 => match next() {
            index @ 16..232 => [36, 6, 1].map(|step| (index - 16) / step % 6 * 51),
            index => return index == 1 || index == 9,
        },
        _ => return false,
    };
    red >= 100 && green.max(blue) <= red / 2 && green.abs_diff(blue) <= red / 4
}

/// A parameter with colons as the same one with semicolons.
pub fn flatten(param: &[u16]) -> impl Iterator<Item = u16> {
    let (head, rest) = match param {
        [38 | 48 | 58, 2, _colour_space, rest @ ..] if rest.len() >= 3 => (&param[..2], &rest[..3]),
        [38 | 48 | 58, ..] => (param, &[][..]),
        _ => (&param[..1], &[][..]),
    };
    head.iter().chain(rest).copied()
}
