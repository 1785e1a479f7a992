//! Whatever stands around a known value or a token, it is masked, and the text keeps its lines.

use std::sync::LazyLock;

use regex::Regex;

use crate::secrets::{Ending, Secrets, StreamMasker};

const PASSWORD: &str = "plum-tree-4471";
/// In halves, so that no scanner takes this file for a leak.
const TOKEN: &str = concat!("ghp", "_q7Lm2XvB9sKd4RtY1nWz8HcF5gPj3q7Lm2Xv");

static SECRETS: LazyLock<Secrets> = LazyLock::new(|| {
    let secrets = Secrets::on(vec![Regex::new(r"ACME-\d{6}").expect("the pattern is valid")]);
    secrets.learn_environment(&[("DB_PASSWORD".into(), PASSWORD.into())].into_iter().collect());
    secrets
});

pub fn check(data: &[u8]) {
    let [place, bytes @ ..] = data else { return };
    let around = String::from_utf8_lossy(bytes);
    let (before, after) = around.split_at(around.floor_char_boundary(around.len() * usize::from(*place) / 255));
    // After a line end, since an unfinished escape sequence would take the secret's first letter for its last.
    for secret in [PASSWORD, TOKEN] {
        let text = format!("{before}\n{secret} {after}");
        let mut stream = StreamMasker::new(SECRETS.clone());
        let streamed = stream.push(text.clone()) + &stream.flush();
        let unfinished = SECRETS.mask_after("", &text, Ending::Unfinished);
        for masked in [streamed, unfinished, SECRETS.mask_keeping_width(&text)] {
            assert!(masked.matches(secret).count() <= around.matches(secret).count(), "{masked:?}");
            assert_eq!(masked.matches('\n').count(), text.matches('\n').count());
        }
    }
    // A command's text is searched for values too.
    Secrets::on(Vec::new()).learn_command(&around);
}
